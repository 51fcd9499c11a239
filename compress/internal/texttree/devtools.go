package texttree

import (
	"strings"

	"github.com/winnow/winnow/compress/internal/screen"
)

// devTools is the snapshot of Chrome DevTools MCP, which does not escape quotes:
//
//	uid=1_2 role "name" flag key="value"
var devTools = dialect{
	format: "devtools",
	sign:   func(line string) bool { return strings.HasPrefix(line, "uid=") },
	parse:  parseDevTools,
}

func parseDevTools(line string) *screen.Node {
	line, ok := strings.CutPrefix(line, "uid=")
	if !ok {
		return nil
	}
	n := &screen.Node{}
	n.Ref, line = cutWord(line)
	if n.Role, line = cutWord(strings.TrimPrefix(line, " ")); n.Ref == "" || n.Role == "" {
		return nil
	}
	if rest, named := strings.CutPrefix(line, ` "`); named {
		if n.Name, line, ok = cutUnescaped(rest); !ok {
			// The name goes on in the next line, which is kept as it is.
			n.Name, line = rest, ""
		}
	}
	if !readAttributes(n, line) {
		return nil
	}
	return n
}

// cutUnescaped splits s at the quote that closes it: the first that only
// attributes could follow.
func cutUnescaped(s string) (content, rest string, ok bool) {
	for i := range len(s) {
		if s[i] == '"' && startsAttributes(s[i+1:]) {
			return s[:i], s[i+1:], true
		}
	}
	return "", s, false
}

func startsAttributes(s string) bool {
	for s != "" {
		if s[0] != ' ' {
			return false
		}
		var key string
		if key, s = cutWord(s[1:]); key == "" {
			return s == selectedNote
		}
		if strings.HasPrefix(s, `="`) {
			return true
		}
	}
	return true
}

// selectedNote ends the line of the node that a person picked in the browser's inspector.
const selectedNote = "[selected in the DevTools Elements panel]"

// readAttributes reads ` flag key="value"`.
func readAttributes(n *screen.Node, line string) bool {
	for line != "" {
		if line == " "+selectedNote {
			n.Mark(selectedNote)
			break
		}
		key, rest := cutWord(strings.TrimPrefix(line, " "))
		if key == "" {
			return false
		}
		var value string
		if line = rest; strings.HasPrefix(rest, `="`) {
			var closed bool
			if value, line, closed = cutUnescaped(rest[2:]); !closed {
				return false
			}
		}
		n.SetProperty(key, value)
	}
	return true
}
