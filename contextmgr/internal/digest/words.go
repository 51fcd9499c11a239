package digest

import "strings"

// Classes of byte, as bits.
const (
	lower = 1 << iota
	upper // must follow lower: scan finds camel case by a shift
	digit
	underscore
	joiner // of the words in a path, a URL or a qualified name

	wordByte = lower | upper | digit | underscore
)

var classes = func() (t [256]uint8) {
	for c := range byte(26) {
		t['a'+c], t['A'+c] = lower, upper
	}
	for c := range byte(10) {
		t['0'+c] = digit
	}
	for _, c := range "./:@-" {
		t[c] = joiner
	}
	t['_'] = underscore
	return t
}()

const (
	minTermBytes = 4
	minNameBytes = 5
	maxNameBytes = 160
)

// scan calls onTerm with each word of text that is long enough to mean
// something, and onName with each name: a path, an id or a symbol, which is
// something that an agent must copy exactly and cannot guess.
func scan(text string, onTerm, onName func(string)) {
	for i := 0; i < len(text); {
		if classes[text[i]]&wordByte == 0 {
			i++
			continue
		}
		start, end := i, i
		var has uint8
		marked := false // by something that prose does not have
		for i < len(text) && classes[text[i]]&wordByte != 0 {
			word := i
			var previous, humps uint8
			for ; i < len(text) && classes[text[i]]&wordByte != 0; i++ {
				class := classes[text[i]]
				has, humps, previous = has|class, humps|class&(previous<<1), class
			}
			if i-word >= minTermBytes && onTerm != nil {
				onTerm(text[word:i])
			}
			marked = marked || humps&upper != 0 || word > end && (text[word-1] == '.' || text[word-1] == '/')
			end = i
			for i < len(text) && classes[text[i]] == joiner {
				i++
			}
		}
		if n := end - start; n >= minNameBytes && n <= maxNameBytes && (marked || has&(digit|underscore) != 0) && onName != nil {
			for start > 0 && (text[start-1] == '/' || text[start-1] == '.') {
				start-- // keep a path absolute, or relative
			}
			onName(text[start:end])
		}
	}
}

// A nameKind groups the names that a digest lists.
type nameKind int

const (
	symbolName nameKind = iota
	pathName
	idName
)

func kindOf(name string) nameKind {
	digits := 0
	for i := range len(name) {
		if classes[name[i]] == digit {
			digits++
		}
	}
	switch {
	case strings.Contains(name, "/"):
		return pathName
	case digits >= 3 || digits*3 >= len(name):
		return idName
	}
	return symbolName
}

// bare returns name without the marks that may lead a path.
func bare(name string) string {
	for name != "" && classes[name[0]] == joiner {
		name = name[1:]
	}
	return name
}

// within calls yield with the shorter names that a reader of name also sees:
// what comes before and after each joiner.
func within(name string, yield func(string)) {
	for i := 1; i < len(name)-1; i++ {
		if classes[name[i]] == joiner {
			yield(name[:i])
			yield(name[i+1:])
		}
	}
}

// IsQuestion reports whether text is one sentence that asks something.
func IsQuestion(text string) bool {
	text = strings.TrimSpace(text)
	return (strings.HasSuffix(text, "?") || strings.HasSuffix(text, "？")) && !strings.Contains(text, ". ") && !strings.ContainsAny(text, "\n。")
}
