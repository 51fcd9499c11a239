package texttree

import (
	"strings"

	"github.com/winnow/winnow/compress/internal/screen"
)

// axTree is the accessibility tree of WebArena and of BrowserGym:
//
//	[12] role 'name' key: value key: value
//	[a12] role 'name', flag, key='value'
var axTree = dialect{
	format: "axtree",
	sign:   func(line string) bool { return line[0] == '[' && strings.ContainsAny(line, `'"`) },
	parse:  parseAXTree,
}

func parseAXTree(line string) *screen.Node {
	n := &screen.Node{}
	if ref, rest, ok := cutBracketed(line); ok {
		n.Ref, line = ref, strings.TrimPrefix(rest, " ")
	}
	n.Role, line = cutWord(line)
	if n.Role == "" || n.Ref == "" && !screen.IsRole(n.Role) {
		return nil
	}
	if name, rest, ok := cutQuoted(strings.TrimPrefix(line, " ")); ok {
		n.Name, line = name, rest
	} else if n.Ref == "" || !screen.IsRole(n.Role) || line != "" && line[0] != ',' {
		return nil
	}
	if key, rest := cutWord(strings.TrimPrefix(line, " ")); key != "" && strings.HasPrefix(rest, ":") {
		readColonProperties(n, line)
		return n
	}
	if line != "" && line[0] != ',' && !strings.Contains(line, "=") || !readProperties(n, line) {
		return nil
	}
	return n
}

// readColonProperties reads " key: value key: a longer value".
func readColonProperties(n *screen.Node, line string) {
	var key string
	var value []string
	for word := range strings.FieldsSeq(line + " end:") {
		if name, rest := cutWord(word); rest != ":" || name == "" {
			value = append(value, word)
			continue
		}
		if len(value) > 0 {
			n.SetProperty(key, strings.Join(value, " "))
		}
		key, value = strings.TrimSuffix(word, ":"), value[:0]
	}
}

// readProperties reads ", flag, key='value', key=value".
func readProperties(n *screen.Node, line string) bool {
	for {
		if line = strings.TrimLeft(line, ", "); line == "" {
			return true
		}
		key, rest := cutWord(line)
		if key == "" {
			return false
		}
		var value string
		if line = rest; strings.HasPrefix(rest, "=") {
			var quoted bool
			if value, line, quoted = cutQuoted(rest[1:]); !quoted {
				value, line, _ = strings.Cut(line, ", ")
			}
		}
		n.SetProperty(key, value)
	}
}
