package snapshot

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

var (
	readCommands = words("cat head tail less nl sed bat")
	lookCommands = words("ls find grep rg egrep tree wc pwd which file stat du diff echo awk sort uniq cut jq")
	lookGit      = words("status log diff show blame grep")
)

// commandText reads a command that is a string, or a list of words such as ["bash", "-lc", "ls"].
func commandText(value gjson.Result) string {
	if !value.IsArray() {
		return value.Str
	}
	argv := each(value.Array(), gjson.Result.String)
	if len(argv) == 3 && shellWords[argv[0]] {
		return argv[2]
	}
	return strings.Join(argv, " ")
}

// readCommand fills in c from its shell command. It is no parser: it knows the
// plain forms in which agents read and write files, and takes all else for a run.
func (c *call) readCommand() {
	command := strings.TrimSpace(c.command)
	if after, moves := strings.CutPrefix(command, "cd "); moves {
		if end := strings.IndexAny(after, "&;\n"); end > 0 {
			c.variables = append(c.variables, [2]string{"cwd", strings.Trim(after[:end], `"' `)})
			command = strings.TrimLeft(after[end:], "&;\n ")
		}
	}
	c.effect, c.paths, c.input = runs, nil, brief(strings.ReplaceAll(head(command, maxText), " 2>&1", ""), maxInput)

	first, _, _ := strings.Cut(head(command, maxText), "\n")
	argv := strings.Fields(first)
	if len(argv) == 0 {
		return
	}
	redirect := slices.IndexFunc(argv, func(word string) bool { return word == ">" || word == ">>" })
	switch {
	case argv[0] == "apply_patch":
		c.effect, c.paths = writes, patchedFiles(command)
	case containsAny(first, "&&", ";", "||"):
	case redirect > 0 && redirect < len(argv)-1 && (argv[0] == "cat" || argv[0] == "echo" || argv[0] == "printf"):
		c.touch(writes, argv[redirect+1])
	case argv[0] == "sed" && len(argv) > 2 && strings.HasPrefix(argv[1], "-i"):
		c.touch(writes, argv[len(argv)-1])
	case readCommands[argv[0]] && redirect < 0:
		c.effect = looks
		if pipe := slices.Index(argv, "|"); pipe > 0 {
			argv = argv[:pipe]
		}
		c.touch(reads, argv[len(argv)-1])
	case lookCommands[argv[0]], argv[0] == "git" && len(argv) > 1 && lookGit[argv[1]]:
		c.effect = looks
	}
}

// touch notes that c reads or writes word, if that is a plain path.
func (c *call) touch(e effect, word string) {
	if path := strings.Trim(word, `"'`); strings.ContainsAny(path, "./") && !strings.ContainsAny(path, "*$<>&") && !strings.HasPrefix(path, "/dev/") {
		c.effect, c.paths = e, []string{path}
	}
}

// isTest reports whether c runs tests or other checks.
func (c *call) isTest() bool {
	return c.effect == runs && containsAny(c.input, "test", "lint", "check", " vet", "spec", "tsc")
}
