package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// runWinnow runs the command in this process.
func runWinnow(t *testing.T, stdin string, args ...string) (stdout, stderr string, err error) {
	t.Helper()
	var out, errOut strings.Builder
	root := newRootCommand()
	root.SetIn(strings.NewReader(stdin))
	root.SetOut(&out)
	root.SetErr(&errOut)
	root.SetArgs(append([]string{}, args...)) // cobra takes nil for os.Args
	err = root.ExecuteContext(t.Context())
	return out.String(), errOut.String(), err
}

func TestVersionIsPrinted(t *testing.T) {
	stdout, _, err := runWinnow(t, "", "--version")
	require.NoError(t, err)
	assert.Regexp(t, `^winnow version \S+\n$`, stdout)
}

func TestAnUnknownFlagPointsToTheHelp(t *testing.T) {
	_, _, err := runWinnow(t, "", "--frobnicate")
	assert.EqualError(t, err, `unknown flag: --frobnicate (see "winnow --help")`)
}
