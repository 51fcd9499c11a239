package main

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

var transcriptExtensions = []string{".json", ".jsonl", ".ndjson"}

// transcriptPaths expands folders into the transcripts under them. No argument
// means standard input. The outputs, which may be left from an earlier replay,
// are never among the results.
func transcriptPaths(args []string, outputs ...string) ([]string, error) {
	if len(args) == 0 {
		return []string{"-"}, nil
	}
	isOutput := func(path string) bool {
		return slices.ContainsFunc(outputs, func(output string) bool { return sameFile(path, output) })
	}
	var paths []string
	for _, arg := range args {
		if info, err := os.Stat(arg); arg == "-" || err != nil || !info.IsDir() {
			if isOutput(arg) {
				return nil, fmt.Errorf("%s is a transcript: give the output another name", arg)
			}
			paths = append(paths, arg) // reading it says what is wrong with it
			continue
		}
		found, err := transcriptsUnder(arg)
		if err != nil {
			return nil, err
		}
		if found = slices.DeleteFunc(found, isOutput); len(found) == 0 {
			return nil, fmt.Errorf("%s: the folder has no .json or .jsonl file", arg)
		}
		paths = append(paths, found...)
	}
	return paths, nil
}

// transcriptsUnder lists transcripts in lexical order, and skips what is hidden.
func transcriptsUnder(folder string) ([]string, error) {
	var paths []string
	root := folder + string(filepath.Separator) // so that a link to a folder is followed
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		switch hidden := path != root && strings.HasPrefix(entry.Name(), "."); {
		case entry.IsDir() && hidden:
			return fs.SkipDir
		case !entry.IsDir() && !hidden && slices.Contains(transcriptExtensions, strings.ToLower(filepath.Ext(path))):
			paths = append(paths, path)
		}
		return nil
	})
	return paths, err
}

func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}
