package main

import (
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"
)

// readInput returns the content of a file, or of standard input for "-", and
// the name by which messages refer to it.
func readInput(cmd *cobra.Command, path string) (name string, data []byte, err error) {
	if path == "-" {
		data, err = io.ReadAll(cmd.InOrStdin())
		return "standard input", data, err
	}
	data, err = os.ReadFile(path)
	return path, data, err
}

// printWarnings writes each warning as a line of standard error.
func printWarnings(cmd *cobra.Command, warnings ...string) {
	for _, warning := range warnings {
		fmt.Fprintln(cmd.ErrOrStderr(), "winnow: warning:", warning)
	}
}

func printError(stderr io.Writer, err error) { fmt.Fprintln(stderr, "winnow:", err) }
