package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/gcs-waiter/gcs-waiter/internal/install"
	"github.com/gcs-waiter/gcs-waiter/internal/text"
)

func newInstallCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "install DIR",
		Short:   "Copy this binary to DIR/gcs-waiter, for another container to run",
		Example: "  gcs-waiter install /opt/gcs-waiter",
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) != 1 || args[0] == "" {
				return errors.New("install takes one directory, as in: gcs-waiter install /opt/gcs-waiter")
			}
			path, err := install.Self(args[0])
			if err != nil {
				return runError{error: fmt.Errorf("cannot install: %w; give a directory that UID %d can write to, such as an emptyDir volume", err, os.Geteuid())}
			}
			fmt.Fprintln(cmd.OutOrStdout(), "Installed", text.Line(path, 1000))
			return nil
		},
	}
}
