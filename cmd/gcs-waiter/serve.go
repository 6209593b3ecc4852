package main

import (
	"errors"
	"fmt"
	"net"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/gcs-waiter/gcs-waiter/internal/sidecar"
	"github.com/gcs-waiter/gcs-waiter/pkg/health"
	"github.com/gcs-waiter/gcs-waiter/pkg/report"
)

func newServeCommand(s *settings) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "serve [ADDRESS]",
		Short:   "Keep watching, and serve /livez, /readyz and /metrics",
		Example: "  gcs-waiter serve head:6379 --listen :8081",
		RunE:    func(cmd *cobra.Command, args []string) error { return serve(cmd, s, args) },
	}
	s.addAttemptFlags(cmd)
	s.addLoopFlags(cmd)
	cmd.Flags().StringVar(&s.listen, "listen", ":8081", "serve HTTP on this `[HOST]:PORT`")
	return cmd
}

func serve(cmd *cobra.Command, s *settings, args []string) error {
	config, err := s.config(cmd, args, "")
	if err != nil {
		return err
	}
	_, port, splitErr := net.SplitHostPort(s.listen)
	if _, portErr := strconv.ParseUint(port, 10, 16); errors.Join(splitErr, portErr) != nil {
		return fmt.Errorf("--listen %q is not an address to listen on; write :8081 or 127.0.0.1:8081", s.listen)
	}
	// Bound before any file is read or name looked up, so probes are answered at once.
	listener, err := net.Listen("tcp", s.listen)
	if err != nil {
		return runError{error: fmt.Errorf("%w; choose another address with --listen", err)}
	}

	options := s.output(cmd)
	options.Watching = true
	log := report.NewLog(options)
	defer log.Close()
	state := sidecar.NewState(config.AttemptTimeout)
	go health.Watch(cmd.Context(), config, func(result health.Result) {
		// A failure that /readyz rides out is no change of state.
		if ready := state.Observe(result); !ready || result.Failure == nil || options.Verbose {
			log.Observe(result)
		}
	})
	if err := sidecar.Serve(cmd.Context(), listener, state); err != nil {
		return runError{error: err}
	}
	return nil
}
