package outcome

import "strings"

// A rank says how much a line tells about a failure. The line of the highest
// rank is the one that a person would quote.
type rank int

const (
	none    rank = iota
	signal       // that something failed: an exit code, "Traceback"
	tally        // how much failed: "2 failed, 5 passed"
	subject      // what failed: a test's name, a log entry
	cause        // why: the exception, the compiler's message
)

// IsErrorLine reports whether one line of a log tells of a failure. It allows
// for indentation and for a timestamp, so it accepts more than [Failure], which
// cannot assume that it is reading a log.
func IsErrorLine(line string) bool {
	line = trimIndent(visible(line))
	if service, entry, found := strings.Cut(line, " | "); found && !strings.Contains(strings.TrimSpace(service), " ") {
		line = trimIndent(entry) // docker compose
	}
	return rankLine(line) != none || isConsoleError(line)
}

// isConsoleError recognises an entry of a browser's console, as browser tools list them.
func isConsoleError(line string) bool { return startsWith(line, "- [ERROR] ", "- [error] ") }

// rankLine ranks a line that has been through visible.
func rankLine(line string) rank {
	body := trimIndent(line)
	switch {
	case len(body) < len("FAIL") || isListing(body):
		return none
	case len(body) < len(line):
		return rankMarked(body) // all else that is indented is taken for code
	}
	if r := rankStatement(body); r != none {
		return r
	}
	return rankLogEntry(body)
}

// isListing recognises a numbered line of a file, as cat -n and grep -n print it.
func isListing(body string) bool {
	number, rest := cutNumber(body)
	if number == "" || rest == "" {
		return false
	}
	if rest[0] == ':' || rest[0] == '-' {
		return len(rest) == 1 || !isDigit(rest[1]) // or else a time or a date
	}
	return startsWith(rest, "\t", "→", "|", " |", " │", "  ")
}

func rankStatement(line string) rank {
	if r := rankLabelled(line); r != none {
		return r
	}
	if r := rankMarked(line); r != none {
		return r
	}
	return rankOpening(line)
}

// rankMarked ranks the lines of test runners, which may be indented.
func rankMarked(line string) rank {
	switch {
	case startsWith(line, "--- FAIL", "✗ ", "✘ ", "✕ ", "× ", "✖ ", "❌ ", "FAIL ", "FAIL\t"):
		if !looksLikeCode(line) {
			return subject
		}
	case isDigit(line[0]) || startsWith(line, "==", "Tests", "Test ", "test result:") || startsWith(line, "Found ") && strings.Contains(line, " error"):
		if failed, _ := readTally(line); failed {
			return tally
		}
	}
	return none
}

// rankOpening ranks a line by the fixed words with which programs open one.
func rankOpening(line string) rank {
	switch {
	case startsWith(line, "E   "): // pytest
		if detail := trimIndent(line[1:]); startsWith(detail, "assert ", "Failed: ") || rankLabelled(detail) == cause {
			return cause
		}
		return signal
	case startsWith(line, "Exception in thread ", "Segmentation fault", "Unhandled exception", "Uncaught ", "<tool_use_error>", "MCP error ", "CONFLICT ("),
		startsWith(line, "thread '") && strings.Contains(line, " panicked at "),
		isException(line) && !strings.Contains(line, "."):
		return cause
	case startsWith(line, "FAILED ", "FAILED:", "FAIL:", "FAILURE:", "not ok ", "npm ERR! ", "npm error ", "E: ", "##[error]", "::error"),
		startsWith(line, "make") && strings.Contains(line, ": *** "),
		isFailedResponse(line):
		return subject
	case startsWith(line, "Traceback (most recent call", "BUILD FAIL", "Build failed", "Command failed", "Command timed out", "Command aborted"),
		line == "FAIL", line == "FAILED", line == "Killed", isFailedExit(line):
		return signal
	}
	return none
}

func isFailedResponse(line string) bool {
	if !startsWith(line, "HTTP/", "HTTP ") {
		return false
	}
	_, rest, _ := strings.Cut(line, " ")
	status, _ := cutNumber(strings.TrimPrefix(rest, "Error "))
	return len(status) == 3 && status >= "400"
}

// isFailedExit recognises the many ways to say "exit code 1".
func isFailedExit(line string) bool {
	line = strings.TrimLeft(line, "[(<")
	if len(line) > 100 || !startsWithFold(line, "exit", "command ", "process ", "the command ", "returncode", "return code") {
		return false
	}
	line = strings.ToLower(line)
	for _, phrase := range []string{"exit code", "exit status", "exit_code", "exitcode", "with code", "with status", "returncode", "return code"} {
		if _, after, found := strings.Cut(line, phrase); found && !strings.HasPrefix(after, " =") {
			code, _ := cutNumber(strings.TrimLeft(after, " :=>-"))
			return !isZero(code)
		}
	}
	return false
}

// readTally reads a summary such as "2 failed, 5 passed in 0.3s".
func readTally(line string) (failed, passed bool) {
	if len(line) > 120 || !containsAny(line, " fail", " error", " pass") {
		return false, false
	}
	count, counted := "", false
	for word := range strings.FieldsSeq(line) {
		word = strings.Trim(word, ",.;:()=|")
		if number, rest := cutNumber(word); number != "" && rest == "" {
			count = number
			continue
		}
		switch word {
		case "failed", "failing", "failure", "failures", "error", "errors":
			failed = failed || !isZero(count)
			counted = count != ""
		case "passed", "passing":
			passed = passed || !isZero(count)
			counted = count != ""
		case "test", "tests":
			continue
		case "", "Tests", "Test", "Suites", "Files", "result", "ok", "FAILED", "Found", "examples":
		default:
			if !counted { // prose, or a numbered line of a file
				return false, false
			}
		}
		count = ""
	}
	return failed, passed
}

// maxLogPrefix is how many fields may come before a log entry's level: a date,
// a time, a host, a process and a logger, with dashes between them.
const maxLogPrefix = 7

// rankLogEntry ranks a line that opens with a level, or with a timestamp or a
// tag and then a level or a statement.
func rankLogEntry(line string) rank {
	if line[0] == '{' || startsWith(line, "time=", "ts=", "level=") {
		if containsAny(line, "level=error", "level=ERROR", "level=fatal", `"level":"error"`, `"level":"ERROR"`,
			`"level":"fatal"`, `"level": "error"`, `"level": "ERROR"`, `"severity":"ERROR"`) {
			return subject
		}
		return none
	}
	if day, rest := cutNumber(line[1:]); len(day) == 4 && (line[0] == 'E' || line[0] == 'F') && startsWith(rest, " ") {
		return subject // glog
	}
	stamped := hasTimestamp(line)
	for range maxLogPrefix {
		field, rest, _ := strings.Cut(line, " ")
		if isErrorLevel(field) && !startsWith(trimIndent(rest), "=") && !looksLikeCode(line) {
			return subject
		}
		line = trimIndent(rest)
		if line == "" || isCalmLevel(field) || !stamped && !isTag(field) {
			break
		}
		if r := rankStatement(line); r > tally && (isTag(field) || endsWith(field, ":") || hasTimestamp(field)) {
			return r
		}
	}
	return none
}

func hasTimestamp(line string) bool {
	line = strings.TrimPrefix(line, "[")
	if len(line) > 4 && isUpper(line[0]) && line[3] == ' ' && strings.Contains("JanFebMarAprMayJunJulAugSepOctNovDec", line[:3]) {
		_, line, _ = strings.Cut(trimIndent(line[4:]), " ") // syslog
	}
	number, rest := cutNumber(line)
	return number != "" && len(rest) > 2 && strings.IndexByte("-/:", rest[0]) >= 0 && isDigit(rest[1])
}

// isTag recognises "[worker-1]", but not "[12]", which numbers a screen's element.
func isTag(field string) bool {
	return len(field) > 3 && field[0] == '[' && field[len(field)-1] == ']' && isLetter(field[1])
}

func isErrorLevel(field string) bool {
	if strings.EqualFold(field, "[error]") {
		return true
	}
	level, _, _ := strings.Cut(strings.TrimPrefix(field, "["), ":")
	switch strings.TrimSuffix(level, "]") {
	case "ERROR", "FATAL", "CRITICAL", "SEVERE", "PANIC", "ERR", "level=error", "level=ERROR":
		return true
	}
	return false
}

func isCalmLevel(field string) bool {
	return startsWith(strings.TrimPrefix(field, "["), "INFO", "DEBUG", "WARN", "TRACE")
}

func looksLikeCode(line string) bool {
	last := line[len(line)-1]
	return last == ';' || last == ',' || last == '{' || last == '('
}
