package texttree

import (
	"strings"

	"github.com/winnow/winnow/compress/internal/screen"
)

// aria is the snapshot of Playwright and agent-browser:
//
//   - role "name" [state] [ref=e1]: text
var aria = dialect{
	format: "aria",
	sign:   func(line string) bool { return line[0] == '-' && strings.Contains(line, "ref=") },
	parse:  parseAria,
}

func parseAria(line string) *screen.Node {
	line, ok := strings.CutPrefix(line, "- ")
	if !ok {
		return nil
	}
	if key, value, ok := strings.Cut(line, ": "); ok && strings.HasPrefix(key, "/") {
		if key != "/url" && key != "/placeholder" {
			return nil
		}
		return &screen.Node{Role: key, Name: yamlScalar(value)} // nest gives it to the parent
	}
	line = strings.TrimPrefix(line, "<changed> ")
	if key, rest, ok := cutSingleQuoted(line); ok {
		line = strings.TrimPrefix(key, "<changed> ") + rest
	}
	n := &screen.Node{}
	if n.Role, line = cutWord(line); n.Role == "ref" && strings.HasPrefix(line, "=") {
		n.Role = ""
		n.Ref, line = cutWord(line[1:])
	}
	if name, rest, ok := cutQuoted(strings.TrimPrefix(line, " ")); ok {
		n.Name, line = name, rest
	}
	line = readBrackets(n, line)
	if n.Ref == "" && !screen.IsRole(n.Role) || line != "" && line[0] != ':' {
		return nil
	}
	switch text := yamlScalar(strings.TrimSpace(strings.TrimPrefix(line, ":"))); {
	case text == "":
	case screen.IsField(n.Role), n.Role == "slider":
		n.Value = text
	case n.Name == "":
		n.Name = text
	default:
		n.Children = []*screen.Node{{Role: "text", Name: text}}
	}
	return n
}

// readBrackets reads " [a] [b=c, d=e]", and returns what follows. agent-browser
// may put "clickable" before the last bracket.
func readBrackets(n *screen.Node, line string) string {
	for {
		if rest, ok := strings.CutPrefix(line, " clickable"); ok {
			n.Mark(screen.Clickable)
			line = rest
		}
		inside, rest, closed := strings.Cut(line, "]")
		inside, opened := strings.CutPrefix(inside, " [")
		if !opened || !closed {
			return line
		}
		for property := range strings.SplitSeq(inside, ", ") {
			switch key, value, _ := strings.Cut(property, "="); key {
			case "ref":
				n.Ref = value
			case "box":
				n.Mark(property)
			default:
				n.SetProperty(key, value)
			}
		}
		line = rest
	}
}

func yamlScalar(s string) string {
	cut := cutQuoted
	if strings.HasPrefix(s, "'") {
		cut = cutSingleQuoted
	}
	if content, rest, ok := cut(s); ok && rest == "" {
		return content
	}
	return s
}

// cutSingleQuoted is cutQuoted for YAML's single quotes, which escape themselves.
func cutSingleQuoted(s string) (content, rest string, ok bool) {
	if !strings.HasPrefix(s, "'") {
		return "", s, false
	}
	for i := 1; i < len(s); i++ {
		if s[i] != '\'' {
			continue
		}
		if i++; i == len(s) || s[i] != '\'' {
			return strings.ReplaceAll(s[1:i-1], "''", "'"), s[i:], true
		}
	}
	return "", s, false
}

// atRefs is agent-browser's other form:
//
//	@e1 [role key="value"] "name" key="value"
var atRefs = dialect{
	format: "agent-browser",
	sign:   func(line string) bool { return strings.HasPrefix(line, "@e") },
	parse:  parseAtRef,
}

func parseAtRef(line string) *screen.Node {
	line, ok := strings.CutPrefix(line, "@e")
	if !ok {
		return nil
	}
	number, line := cutWord(line)
	inside, line, closed := strings.Cut(line, "]")
	inside, opened := strings.CutPrefix(inside, " [")
	if !opened || !closed {
		return nil
	}
	n := &screen.Node{Ref: "@e" + number, Control: true}
	n.Role, inside = cutWord(inside)
	if name, rest, ok := cutQuoted(strings.TrimPrefix(line, " ")); ok {
		n.Name, line = name, rest
	}
	n.Password = strings.Contains(inside, `type="password"`)
	if !readAttributes(n, inside) || !readAttributes(n, line) {
		return nil
	}
	return n
}
