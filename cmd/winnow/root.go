package main

import (
	"fmt"
	"runtime/debug"

	"github.com/spf13/cobra"
)

func newRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:           "winnow",
		Short:         "Keep a long-running agent inside its context window",
		Version:       buildVersion(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetFlagErrorFunc(usageError)
	root.AddCommand(
		newReplayCommand(),
		newCompressCommand(),
		newSessionsCommand(),
		newBackupCommand(),
		newRestoreCommand(),
		newRotateCommand(),
		newMemoryCommand(),
	)
	return root
}

// usageError adds to err where to read how cmd is used.
func usageError(cmd *cobra.Command, err error) error {
	return fmt.Errorf("%w (see \"%s --help\")", err, cmd.CommandPath())
}

func buildVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
