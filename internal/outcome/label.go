package outcome

import "strings"

// maxLabels is how many colons of a line are looked at. Wrapped errors are
// rarely deeper.
const maxLabels = 5

// rankLabelled ranks a line of the form "where: label: message", in which
// "where" is a program's name or a place in a file, and may be missing.
func rankLabelled(line string) rank {
	if line == "" || strings.IndexByte("+-#*>|\"'`{[(@ \t", line[0]) >= 0 || strings.HasPrefix(line, "//") {
		return none // a diff, a comment, a quotation or data
	}
	rest := line
	for range maxLabels {
		label, message, found := strings.Cut(rest, ": ")
		if !found {
			return none
		}
		switch {
		case isErrorLabel(label):
			return rankMessage(message)
		case isSearchHit(label), containsAny(label, "{", " = ", `("`), endsWith(label, "warning", "Warning", "WARNING", "note"):
			return none
		case isSystemError(message), isGoPosition(label) && isLetter(message[0]):
			return cause
		case strings.Contains(label, " ") && !startsWith(label, "line ", "Caused by"), message[0] == ' ':
			return none // prose, or an indented line that grep found
		}
		rest = message
	}
	return none
}

// rankMessage ranks what follows "error: ", which may be a field's value.
func rankMessage(message string) rank {
	switch strings.ToLower(message) {
	case "null", "none", "nil", "<nil>", "false", "0", `""`, "''", "[]", "{}", "undefined", "(none)":
		return none
	}
	if looksLikeCode(message) && strings.Count(message, " ") < 3 {
		return none
	}
	return cause
}

func isErrorLabel(label string) bool {
	if _, after, found := strings.Cut(label, " - "); found && strings.HasPrefix(after, "error TS") {
		return true // tsc --pretty
	}
	word, rest, _ := strings.Cut(label, " ")
	switch word {
	case "error":
		return !strings.Contains(rest, " ") && !strings.ContainsAny(rest, "=?") // "error TS2304"
	case "Error", "ERROR":
		return !strings.ContainsAny(rest, "=?") && !startsWithFold(rest, "handl", "code", "rate", "count", "type", "log", "message")
	case "fatal", "Fatal", "FATAL", "Parse", "Syntax", "Runtime", "Tool", "API", "Validation":
		return strings.EqualFold(rest, "error") || rest == "" && strings.EqualFold(word, "fatal")
	case "panic", "Exception":
		return rest == ""
	}
	return strings.HasPrefix(word, "error[") || isException(word) && (rest == "" || rest[0] == '[')
}

// isException recognises the name of an exception's class, such as
// "KeyError" or "java.io.IOException".
func isException(name string) bool {
	if !endsWith(name, "Error", "Exception", "DoesNotExist", "NotFound", "Denied", "KeyboardInterrupt") {
		return false
	}
	class := 0
	for i := range len(name) {
		switch c := name[i]; {
		case c == '.' || c == ':' && i > 0 && (name[i-1] == ':' || name[i+1] == ':'):
			class = i + 1
		case !isWord(c):
			return false
		}
	}
	return isUpper(name[class]) && name != "Error" && name != "Exception" && name != "Denied"
}

// isSystemError recognises what the C library, Go and shells say when a call fails.
func isSystemError(message string) bool {
	return message == "not found" || startsWithFold(message, "no such file or directory", "permission denied", "command not found",
		"connection refused", "operation not permitted", "is a directory", "not a directory", "no space left on device",
		"address already in use", "cannot access ", "cannot open ", "cannot stat ", "cannot create ", "cannot remove ",
		"can't open file", "syntax error", "unrecognized option", "invalid option", "no module named ",
		"context deadline exceeded", "undefined reference to", "(6) could not", "(7) failed to")
}

// isSearchHit recognises "path:12:text", where the text is a file's and not a
// program's. The colons of a position, a drive, a URL or a namespace are not that.
func isSearchHit(label string) bool {
	for i := 1; i < len(label)-1; i++ {
		if label[i] != ':' {
			continue
		}
		before, after := label[i-1], label[i+1:]
		if !isDigit(after[0]) && before != ':' && !startsWith(after, ":", "in ") && (isDigit(before) || !startsWith(after, `\`, "//")) {
			return true
		}
	}
	return false
}

// isGoPosition recognises "main.go:12:5". Go's compiler does not say "error".
func isGoPosition(label string) bool {
	_, position, found := strings.Cut(label, ".go:")
	line, rest := cutNumber(position)
	column, rest := cutNumber(strings.TrimPrefix(rest, ":"))
	return found && line != "" && column != "" && rest == ""
}
