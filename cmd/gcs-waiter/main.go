// Command gcs-waiter waits until a Ray cluster's GCS is ready.
package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"
	"google.golang.org/grpc/grpclog"
)

func main() {
	// First, because as PID 1 Go would answer SIGTERM with exit code 2.
	ctx := withSignals(context.Background())

	// One thread and an eager collector halve the memory on a big node. They are
	// set here, not in the environment, which COMMAND inherits.
	runtime.GOMAXPROCS(1)
	debug.SetGCPercent(25)
	// grpc-go would print errors that we hold until the threshold.
	grpclog.SetLoggerV2(grpclog.NewLoggerV2(io.Discard, io.Discard, io.Discard))

	os.Exit(run(ctx, os.Args[1:]))
}

func run(ctx context.Context, args []string) int {
	s := newSettings()
	root := newRootCommand(s)
	root.SetArgs(args)
	cmd, err := root.ExecuteContextC(ctx)
	if err == nil {
		return 0
	}
	return finish(cmd, s, err)
}

func newRootCommand(s *settings) *cobra.Command {
	root := newWaitCommand(s)
	root.AddCommand(newCheckCommand(s), newServeCommand(s), newInstallCommand(), newVersionCommand())
	root.SilenceErrors, root.SilenceUsage = true, true
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see %s --help", err, cmd.CommandPath())
	})
	// Cobra's own templates are plain code. A custom one would link text/template, 2 MB.
	root.Version = version()
	return root
}
