package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/winnow/winnow/chat"
)

const pageLines = 80

var libraryTools = []chat.Tool{{
	Name:        "search",
	Description: "List the lines of a standard package's source that match a regular expression.",
	Parameters: json.RawMessage(`{"type":"object","required":["package","pattern"],
		"properties":{"package":{"type":"string"},"pattern":{"type":"string"}}}`),
}, {
	Name:        "read",
	Description: fmt.Sprintf("Read %d lines of a file, such as io/io.go, from the given line.", pageLines),
	Parameters: json.RawMessage(`{"type":"object","required":["file"],
		"properties":{"file":{"type":"string"},"line":{"type":"integer"}}}`),
}}

// A library is the source of Go's standard library. Its tools can reach nothing else.
type library struct{ *os.Root }

func openLibrary(ctx context.Context) (library, error) {
	goroot, err := exec.CommandContext(ctx, "go", "env", "GOROOT").Output()
	if err != nil {
		return library{}, fmt.Errorf("find the standard library: %w", err)
	}
	root, err := os.OpenRoot(filepath.Join(strings.TrimSpace(string(goroot)), "src"))
	return library{root}, err
}

// run answers a tool call. A failure is an answer too, which the model may act on.
func (l library) run(call chat.ToolCall) chat.Message {
	var args struct {
		Package, Pattern, File string
		Line                   int
	}
	var output string
	err := json.Unmarshal([]byte(call.Arguments), &args)
	switch {
	case err != nil:
	case call.Name == "search":
		output, err = l.search(args.Package, args.Pattern)
	case call.Name == "read":
		output, err = l.read(args.File, args.Line)
	default:
		err = fmt.Errorf("there is no tool named %q", call.Name)
	}
	if err != nil {
		return chat.ErrorResult(call, err)
	}
	return chat.Result(call, output)
}

func (l library) search(pkg, pattern string) (string, error) {
	re, err := regexp.Compile(pattern)
	if err != nil {
		return "", err
	}
	files, err := fs.Glob(l.FS(), path.Join(pkg, "*.go"))
	if err != nil || len(files) == 0 {
		return "", fmt.Errorf("there is no package %q", pkg)
	}
	var matches strings.Builder
	for _, file := range files {
		if strings.HasSuffix(file, "_test.go") {
			continue
		}
		lines, err := l.lines(file)
		if err != nil {
			return "", err
		}
		for i, line := range lines {
			if re.MatchString(strings.TrimSuffix(line, "\n")) {
				fmt.Fprintf(&matches, "%s:%d: %s", file, i+1, line)
			}
		}
	}
	if matches.Len() == 0 {
		return "No line matches.", nil
	}
	return matches.String(), nil
}

func (l library) read(file string, line int) (string, error) {
	lines, err := l.lines(file)
	if err != nil {
		return "", err
	}
	if line > len(lines) {
		return "", fmt.Errorf("%s has only %d lines", file, len(lines))
	}
	lines = lines[max(line, 1)-1:]
	return strings.Join(lines[:min(pageLines, len(lines))], ""), nil
}

func (l library) lines(file string) ([]string, error) {
	text, err := l.ReadFile(file)
	return slices.Collect(strings.Lines(string(text))), err
}
