package snapshot

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/winnow/winnow/chat"
	"github.com/winnow/winnow/internal/outcome"
)

// An effect is what a call does to the world, as far as its names tell.
type effect int

const (
	acts    effect = iota // anything else, such as a click
	looks                 // searches or lists
	reads                 // shows a file
	writes                // changes a file
	changes               // changes something that is not a file
	runs                  // runs a command
	plans                 // only holds the agent's thoughts or tasks
)

// Tools are named with the same few verbs everywhere.
var (
	readVerbs   = words("read view open cat show")
	lookVerbs   = words("get list ls search find grep glob query fetch lookup describe snapshot screenshot retrieve recall check calculate")
	writeVerbs  = words("write edit create replace insert patch append save delete remove move rename overwrite multiedit")
	changeVerbs = words("update add set send post put book cancel transfer pay refund return exchange modify merge push commit deploy upload publish assign close approve schedule register place submit")
	shellWords  = words("bash sh shell terminal exec execute run cmd command powershell")

	pathKeys   = words("path paths file files filepath filename")
	idKeys     = words("id number url uri branch repo repository owner sha namespace project cwd workdir")
	secretKeys = words("password passwd secret token key apikey credential credentials authorization cookie")
	// bulkKeys name content and commentary, which do not tell one call from another.
	bulkKeys = words("content contents old new body explanation thought thoughts reasoning reason timeout limit offset")
)

// How many bytes describe a call, and one of its arguments: enough for a
// command or a deep path, and too few for a file's content.
const (
	maxInput = 120
	maxValue = 80
)

// A call is a tool call, understood.
type call struct {
	effect    effect
	input     string
	command   string
	paths     []string
	variables [][2]string
}

// An attempt is the same for two tries at the same thing.
type attempt struct {
	tool, input string
	effect      effect // viewing a file is no second try at editing it
}

func (c *call) attempt(tool string) attempt {
	input := c.input
	if c.effect == runs { // however its output was filtered
		input, _, _ = strings.Cut(input, " | ")
	}
	return attempt{tool, input, c.effect}
}

// names remembers the words of each name, since the same few come up in every call.
type names map[string][]string

func (n names) words(name string) []string {
	words, known := n[name]
	if !known {
		words = outcome.NameWords(name)
		n[name] = words
	}
	return words
}

// effectOf goes by the first verb in a name: "get_create_form" creates nothing.
func effectOf(name []string) effect {
	for _, word := range name {
		switch {
		case readVerbs[word]:
			return reads
		case lookVerbs[word]:
			return looks
		case writeVerbs[word]:
			return writes
		case changeVerbs[word]:
			return changes
		}
	}
	return acts
}

func (n names) parse(tc *chat.ToolCall) call {
	name := n.words(tc.Name)
	if outcome.IsPlanningTool(name) {
		return call{effect: plans}
	}
	c := call{effect: effectOf(name)}
	var shown []string
	arguments := gjson.Parse(tc.Arguments)
	if !arguments.IsObject() { // a tool that takes plain text
		c.input = brief(tc.Arguments, maxInput)
		c.paths = patchedFiles(tc.Arguments)
	} else {
		arguments.ForEach(func(key, value gjson.Result) bool {
			if text := n.readArgument(&c, key.Str, value); text != "" && len(shown) < 6 {
				shown = append(shown, text)
			}
			return true
		})
	}
	c.settle(name, shown)
	return c
}

// readArgument notes what one argument says of c, and returns how to show it, if at all.
func (n names) readArgument(c *call, key string, value gjson.Result) string {
	name := n.words(key)
	if len(name) == 0 || secretKeys[name[len(name)-1]] && key != "key" {
		return ""
	}
	switch last := name[len(name)-1]; {
	case pathKeys[last] || key == "file_name":
		c.paths = append(c.paths, n.paths(value)...)
		return ""
	case last == "command" || last == "cmd":
		c.command = commandText(value)
		return ""
	case strings.HasPrefix(value.Str, "*** Begin Patch") || last == "patch" || last == "diff":
		c.paths = append(c.paths, patchedFiles(value.Str)...)
		return ""
	case bulkKeys.hasAny(name), value.Type != gjson.String && value.Type != gjson.Number, value.Raw == `""`:
		return ""
	}
	if isVariable(name, value) {
		c.variables = append(c.variables, [2]string{key, value.String()})
	}
	return key + "=" + brief(value.String(), maxValue)
}

// isVariable reports whether a field holds a value that later calls will need
// exactly. A bare "id" is left out, since nothing says what it is the id of.
func isVariable(name []string, value gjson.Result) bool {
	text := value.String()
	return len(name) > 0 && idKeys[name[len(name)-1]] && (len(name) > 1 || name[0] != "id" && name[0] != "number") &&
		!slices.Contains([]string{"line", "cell", "page", "element", "call"}, name[0]) &&
		(value.Type == gjson.String || value.Type == gjson.Number) && text != "" && len(text) <= maxInput && !strings.ContainsAny(text, " \n")
}

// paths reads a path, a list of them, or a list of objects that each have one.
func (n names) paths(value gjson.Result) []string {
	if value.Type == gjson.String {
		if value.Str == "" || len(value.Str) > maxText/2 || strings.ContainsAny(value.Str, "*\n") {
			return nil
		}
		return []string{value.Str}
	}
	var paths []string
	for _, item := range value.Array() {
		if item.IsObject() {
			item = item.Get(`[path,file_path,filePath].0`)
		}
		if item.Type == gjson.String {
			paths = append(paths, n.paths(item)...)
		}
	}
	return paths
}

// settle decides c's effect and its description, once all arguments are known.
func (c *call) settle(name, shown []string) {
	switch verb := effectOf(outcome.NameWords(head(c.command, maxValue))); {
	case c.command == "":
	case len(c.paths) > 0 && !strings.Contains(c.command, " ") && !shellWords.hasAny(name):
		c.effect = verb // an editor, whose command is "view" or "str_replace"
	default:
		c.readCommand()
		return
	}
	switch {
	case len(c.paths) > 0 && (c.effect == reads || c.effect == writes):
		c.input = clip(strings.Join(c.paths, " "), maxText/2)
		return
	case len(c.paths) > 0 && c.effect == changes && (slices.Contains(name, "file") || slices.Contains(name, "files")):
		c.effect, c.input = writes, clip(strings.Join(c.paths, " "), maxText/2)
		return
	case c.effect == reads:
		c.effect = looks
	case c.effect == writes:
		c.effect = changes
	}
	if len(shown) == 1 && len(c.variables) == 0 { // one argument needs no name
		_, shown[0], _ = strings.Cut(shown[0], "=")
	}
	if c.input == "" {
		c.input = clip(strings.Join(append(shown, c.paths...), " "), maxInput)
	}
	c.paths = nil
}

// patchedFiles returns the files that a unified diff or an apply_patch envelope changes.
func patchedFiles(patch string) []string {
	var paths []string
	for line := range strings.Lines(patch) {
		for _, header := range []string{"*** Update File: ", "*** Add File: ", "*** Delete File: ", "+++ b/"} {
			if path, found := strings.CutPrefix(line, header); found {
				paths = append(paths, strings.TrimSpace(path))
			}
		}
	}
	return paths
}
