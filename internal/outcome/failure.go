package outcome

import (
	"cmp"
	"strings"

	"github.com/winnow/winnow/chat"
)

// ResultFailure returns the key line of a result that is flagged as an error,
// or that reads as one.
func ResultFailure(result *chat.ToolResult) (keyLine string, ok bool) {
	text := result.Text()
	if line, ok := outputFailure(text, 0); ok || !result.IsError {
		return line, ok
	}
	return cmp.Or(FirstLine(text), "failed"), true
}

// Failure returns the key line of the failure that text shows: the exception
// rather than "Traceback", the compiler's first message rather than the exit
// code. The text may be anyone's, so a mere "Could not ..." counts only in a
// labelled observation.
func Failure(text string) (keyLine string, ok bool) {
	if observation, ok := Unwrap(text); ok {
		return outputFailure(observation, 0)
	}
	if line, ok, isJSON := jsonFailure(text, 0); isJSON {
		return line, ok
	}
	line, r := worstLine(text)
	return line, r != none
}

// outputFailure is Failure for text that a tool is known to have printed.
func outputFailure(text string, depth int) (keyLine string, ok bool) {
	if line, ok, isJSON := jsonFailure(text, depth); isJSON {
		return line, ok
	}
	line, r := worstLine(text)
	if r < subject {
		if refusal, ok := openingRefusal(text); ok {
			return refusal, true
		}
	}
	if r == signal {
		return explain(line, text), true
	}
	return line, r != none
}

// worstLine returns the first line of the highest rank. Of chained Python
// exceptions it returns the last, which is the one that ended the program.
func worstLine(text string) (string, rank) {
	var (
		worst, previous string
		worstRank       rank
		chained         bool
	)
	for line := range strings.Lines(text) {
		if line = visible(line); line == "" {
			continue
		}
		r := rankLine(line)
		switch {
		case startsWith(line, "During handling of the above", "The above exception was the direct"):
			chained = true
		case r == none && isStackFrame(line) && rankLabelled(trimIndent(previous)) == cause && worstRank < cause:
			worst, worstRank = previous, cause // indented, but its stack shows that it was thrown
		case r > worstRank, r == cause && chained:
			worst, worstRank, chained = line, r, false
		}
		previous = line
	}
	return tidy(worst), worstRank
}

func isStackFrame(line string) bool {
	body := trimIndent(line)
	return len(body) < len(line) && strings.HasPrefix(body, "at ") && strings.Contains(body, ":")
}

func tidy(line string) string {
	line = strings.TrimPrefix(strings.TrimSpace(line), "E   ")
	line = strings.TrimSuffix(strings.TrimPrefix(line, "<tool_use_error>"), "</tool_use_error>")
	return strings.Trim(line, " =")
}

// maxRefusal is the longest first line that may be a tool's refusal. Longer
// ones are more often the first paragraph of a document.
const maxRefusal = 250

// openingRefusal recognises a tool that says in plain words, and first, that
// it did not do as asked.
func openingRefusal(text string) (string, bool) {
	line := FirstLine(text)
	if line == "" || len(line) > maxRefusal || !isLetter(line[0]) || looksLikeCode(line) {
		return "", false
	}
	lower := strings.ToLower(line)
	if label, _, _ := strings.Cut(line, " "); isSearchHit(label) {
		return "", false
	}
	refused := startsWith(lower, "failed to ", "unable to ", "could not ", "couldn't ", "cannot ", "can't ", "invalid ",
		"an error occurred", "error executing", "error calling", "error while", "error occurred", "permission denied", "access denied", "unauthorized", "forbidden",
		"no such ", "unknown tool", "no replacement was performed", "rate limit exceeded", "too many requests",
		"the user doesn't want", "your proposed edit has introduced") ||
		containsAny(lower, " not found in ", " does not exist", " timed out", " has not been read", " is not a valid ", " failed:", " failed with ") ||
		endsWith(strings.TrimSuffix(lower, "."), " not found", " failed", " was denied", " was rejected") && !containsAny(lower, "0 failed", "none failed")
	return line, refused
}

// explain adds the last thing that a command said to a line that says only that it failed.
func explain(signal, text string) string {
	for text != "" {
		start := strings.LastIndexByte(text, '\n')
		line := strings.TrimSpace(visible(text[start+1:]))
		if line != "" && line != signal && rankLine(line) == none && !startsWith(line, "<", "[", "(") {
			return visible(strings.TrimSuffix(signal, ":") + ": " + line)
		}
		text = text[:max(start, 0)]
	}
	return signal
}
