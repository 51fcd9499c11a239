package outcome

import (
	"iter"
	"strings"
)

// maxProse is how much of a message is read as speech. People and models say
// where they stand at the start; what follows is detail, or pasted material.
const maxProse = 1500

// Sentences yields the opening sentences of text, without Markdown's marks.
// It leaves out code, whether fenced or indented, quotations and tags.
func Sentences(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		read, fenced := 0, false
		for line := range strings.Lines(text) {
			if strings.HasPrefix(trimIndent(line), "```") {
				fenced = !fenced
				continue
			}
			if fenced || startsWith(line, "    ", "\t", ">", "<") {
				continue
			}
			for line = strings.TrimSpace(line); line != ""; {
				var sentence string
				sentence, line = cutSentence(line)
				read += len(sentence)
				if sentence = unmarked(visible(sentence)); sentence != "" && !yield(sentence) || read > maxProse {
					return
				}
			}
		}
	}
}

// unmarked removes the marks of a heading, a list's item or emphasis, but not the end of "C#".
func unmarked(sentence string) string {
	sentence = strings.TrimLeft(sentence, "#*-✅ ")
	if bare := strings.TrimRight(sentence, "#"); strings.HasSuffix(bare, " ") {
		sentence = bare
	}
	return strings.TrimRight(sentence, "*-✅ ")
}

func cutSentence(line string) (sentence, rest string) {
	for i := 1; i < len(line)-1; i++ {
		if c := line[i]; (c == '.' || c == '!' || c == '?') && line[i+1] == ' ' && (i > 2 || !isDigit(line[0])) {
			return line[:i+1], line[i+2:]
		}
	}
	return line, ""
}
