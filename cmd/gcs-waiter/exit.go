package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/gcs-waiter/gcs-waiter/internal/launch"
	"github.com/gcs-waiter/gcs-waiter/internal/text"
	"github.com/gcs-waiter/gcs-waiter/pkg/health"
	"github.com/gcs-waiter/gcs-waiter/pkg/report"
)

const (
	exitFailure   = 1
	exitUsage     = 2
	exitCannotRun = 126
	exitNotFound  = 127

	// terminationLog is what "kubectl describe pod" shows of a container that ended.
	terminationLog = "/dev/termination-log"
)

// runError is a failure of the job itself. Any other error is one of usage.
type runError struct {
	error
	printed bool
}

func (e runError) Unwrap() error { return e.error }

// finish reports err and returns its exit code.
func finish(cmd *cobra.Command, s *settings, err error) int {
	failed, isRunError := errors.AsType[runError](err)
	if !failed.printed {
		// The error may have come before the variables were read; GCS_WAITER_LOG_FORMAT still counts.
		_ = s.applyVariables(cmd.Flags())
		report.Error(s.output(cmd), err)
	}
	// As a probe, check would write over the last words of another program.
	if cmd.Name() != "check" {
		writeTerminationLog(err)
	}

	received, isSignal := errors.AsType[signalError](err)
	switch {
	case isSignal:
		return received.exitCode()
	case isRunError:
		return exitFailure
	case errors.Is(err, launch.ErrNotFound):
		return exitNotFound
	case errors.Is(err, launch.ErrCannotRun):
		return exitCannotRun
	}
	return exitUsage
}

func writeTerminationLog(err error) {
	// Never created: only the kubelet makes this file.
	file, openErr := os.OpenFile(terminationLog, os.O_WRONLY|os.O_TRUNC, 0)
	if openErr != nil {
		return
	}
	defer file.Close()
	if failure, ok := errors.AsType[*health.Failure](err); ok {
		fmt.Fprintf(file, "%s: %s.\n%s\nlast error: %s\n", failure.Cause, failure.Statement, failure.Hint, failure.Detail)
	} else {
		fmt.Fprintln(file, text.Line(err.Error(), 1000))
	}
}
