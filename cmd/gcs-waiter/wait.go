package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/gcs-waiter/gcs-waiter/internal/launch"
	"github.com/gcs-waiter/gcs-waiter/pkg/health"
	"github.com/gcs-waiter/gcs-waiter/pkg/report"
)

func newWaitCommand(s *settings) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "gcs-waiter [flags] [ADDRESS] [-- COMMAND...]",
		Short: "Wait until a Ray cluster's GCS is ready",
		Long: `Wait until a Ray cluster's GCS is ready. Then exit 0, or become COMMAND.

Without ADDRESS, it is taken from GCS_WAITER_ADDRESS, RAY_ADDRESS, or FQ_RAY_IP
and RAY_PORT. TLS and tokens follow Ray's variables (RAY_USE_TLS, RAY_AUTH_MODE).
Every flag has a variable: --min-nodes is GCS_WAITER_MIN_NODES.`,
		Example: `  gcs-waiter head:6379
  gcs-waiter head:6379 -- ray start --block --address head:6379
  gcs-waiter head:6379 --min-resource GPU=16 --timeout 15m -- python train.py
  gcs-waiter check head:6379`,
		Args: cobra.ArbitraryArgs,
		RunE: func(cmd *cobra.Command, args []string) error { return wait(cmd, s, args) },
	}
	s.addAttemptFlags(cmd)
	s.addLoopFlags(cmd)
	cmd.Flags().Var(durationValue{&s.timeout, 0}, "timeout", "give up after this long; 0, the default, is never")
	return cmd
}

func wait(cmd *cobra.Command, s *settings, args []string) error {
	var words []string
	if dash := cmd.ArgsLenAtDash(); dash >= 0 {
		if args, words = args[:dash], args[dash:]; len(words) == 0 {
			return errors.New(`no command follows "--"; give one, or leave "--" out`)
		}
	}
	if err := catchMistypedCommand(cmd, args); err != nil {
		return err
	}
	config, err := s.config(cmd, args, "")
	if err != nil {
		return err
	}
	var command *launch.Command
	if words != nil {
		if command, err = launch.Find(words); err != nil {
			return err
		}
	}

	ctx := cmd.Context()
	if s.timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, s.timeout, errors.New("timed out"))
		defer cancel()
	}
	log := report.NewLog(s.output(cmd))
	if err := health.Wait(ctx, config, log.Observe); err != nil {
		log.GiveUp(context.Cause(ctx).Error())
		return runError{error: err, printed: true}
	}
	log.Close()

	if command == nil {
		return nil
	}
	// The command would never learn of a signal that we have taken.
	if received, ok := signalIn(ctx); ok {
		return received
	}
	return command.Exec()
}
