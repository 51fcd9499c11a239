package outcome

import (
	"strings"

	"github.com/tidwall/gjson"
)

// verdictSpan is how many bytes at each end of an output are searched for a
// verdict. Programs give theirs first or last; the middle is what they read.
const verdictSpan = 600

// Success returns the line in which output says that a piece of work is
// finished: tests pass, a build or a commit is made, a task is complete. The
// receipt for a routine edit is not that. The caller rules out a [Failure] first.
func Success(output string) (keyLine string, ok bool) {
	output, _ = Unwrap(output)
	if value, isJSON := parseJSON(output); isJSON {
		return jsonSuccess(value)
	}
	return verdict(output)
}

func verdict(output string) (keyLine string, ok bool) {
	head, tail := output, ""
	if len(output) > 2*verdictSpan {
		head = output[:verdictSpan]
		_, tail, _ = strings.Cut(output[len(output)-verdictSpan:], "\n")
	}
	for _, end := range []string{head, tail} {
		for line := range strings.Lines(end) {
			if line = visible(line); isSuccessLine(line) {
				keyLine, ok = tidy(line), true
			}
		}
	}
	return keyLine, ok
}

func isSuccessLine(line string) bool {
	body := trimIndent(line)
	if body == "" || isListing(body) || looksLikeCode(body) {
		return false
	}
	if failed, passed := readTally(body); passed {
		return !failed
	}
	if line == "OK" || line == "PASS" || startsWith(line, "ok  \t", "ok\t", "BUILD SUCCESS", "[INFO] BUILD SUCCESS") || isCommit(line) {
		return true
	}
	line = strings.TrimPrefix(strings.TrimLeft(line, "✅✓✔🎉\ufe0f"), " ")
	if line == "" || !isUpper(line[0]) || strings.ContainsAny(line, "=({") && !startsWith(line, "Success") {
		return false
	}
	lower := strings.ToLower(line)
	if startsWith(lower, "successfully ") || containsAny(lower, " successfully", " succeeded") || endsWith(strings.TrimRight(lower, ".!"), " successful") {
		return !isNegated(lower) && !containsAny(lower, "replaced", "wrote", "edited", "modified", "file ", "todo", "any output",
			"clicked", "typed", "filled", "navigated", "pressed", "scrolled")
	}
	return claimsCompletion(lower)
}

// isCommit recognises git's "[main 1a2b3c4] Subject".
func isCommit(line string) bool {
	inside, _, found := strings.Cut(line, "] ")
	if !found || !strings.HasPrefix(inside, "[") {
		return false
	}
	hash := inside[strings.LastIndexByte(inside, ' ')+1:]
	return len(hash) >= 7 && strings.Trim(hash, "0123456789abcdef") == ""
}

func jsonSuccess(value gjson.Result) (keyLine string, ok bool) {
	if value.Type == gjson.String {
		return verdict(value.Str)
	}
	if !value.IsObject() {
		return "", false
	}
	value.ForEach(func(key, field gjson.Result) bool {
		switch fieldName(key.Str) {
		case "status", "state":
			if IsDoneStatus(field.Str) {
				keyLine, ok = key.Str+": "+field.Str, true
			}
		case "done", "completed", "finished":
			if field.Type == gjson.True {
				keyLine, ok = key.Str+": true", true
			}
		case "output", "stdout", "result", "message":
			if line, found := verdict(field.Str); found {
				keyLine, ok = line, true
				return false
			}
		}
		return true
	})
	return keyLine, ok
}

// IsDoneStatus reports whether status is a word for "finished".
func IsDoneStatus(status string) bool {
	switch strings.ToLower(status) {
	case "completed", "complete", "done", "finished", "succeeded":
		return true
	}
	return false
}

// Claim returns the sentence in which a speaker says that work is finished.
func Claim(text string) (sentence string, ok bool) {
	for sentence := range Sentences(text) {
		if claimsCompletion(strings.ToLower(sentence)) {
			return sentence, true
		}
	}
	return "", false
}

func claimsCompletion(lower string) bool {
	bare := strings.TrimRight(lower, ".!:* ")
	claimed := bare == "done" || bare == "all done" || bare == "finished" || startsWith(lower, "final answer:") ||
		strings.Contains(lower, "complete") && containsAny(lower+" ", "task complete", "objective complete", "step complete", "tasks complete",
			"is complete", "are complete", "is now complete", "are now complete", "been completed", "i've completed", "i have completed") ||
		strings.Contains(lower, "successfully") && containsAny(lower, "'ve successfully", "have successfully", "been successfully", "i successfully",
			"successfully completed", "completed successfully") ||
		strings.Contains(lower, " pass") && containsAny(lower, "tests pass", "checks pass", "cases pass", "tests now pass", "tests are passing", "tests are now passing") ||
		containsAny(lower, "is now fixed", "has been fixed", "has been resolved", "task is done", "is now resolved")
	return claimed && !isNegated(lower) && !strings.Contains(lower, "completely")
}

// isNegated reports whether a sentence denies, doubts, asks or only intends what it says.
func isNegated(lower string) bool {
	return strings.HasSuffix(lower, "?") || containsAny(" "+lower, " not ", "n't ", " no test", " if ", " whether ", " once ", " until ", " when ",
		" should ", " will ", "'ll ", " make sure", " ensure", " verify", " confirm ", " check that", " let me ", " let's ", " need to ", " but ")
}
