package main

import (
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/gcs-waiter/gcs-waiter/pkg/health"
	"github.com/gcs-waiter/gcs-waiter/pkg/report"
)

func newCheckCommand(s *settings) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check [ADDRESS]",
		Short: "Try once, and show each step",
		Long: `Try once, and show each step up to the one that fails. Exit 0 if ready, else 1.

It takes the flags of "ray health-check". With no address anywhere, it checks
the cluster that "ray start" recorded on this machine.`,
		Example: `  gcs-waiter check head:6379
  gcs-waiter check --address head:6379 --component ray_client_server`,
		RunE: func(cmd *cobra.Command, args []string) error {
			config, err := s.config(cmd, args, "auto")
			if err != nil {
				return err
			}
			result := health.Check(cmd.Context(), config)
			if received, ok := signalIn(cmd.Context()); ok {
				return received
			}
			if report.Check(s.output(cmd), result); result.Failure != nil {
				return runError{error: result.Failure, printed: true}
			}
			return nil
		},
	}
	s.addAttemptFlags(cmd)
	cmd.Flags().StringVar(&s.component, "component", "", "also require a recent heartbeat from this `NAME`, such as ray_client_server")
	cmd.Flags().BoolVar(&s.skipVersionCheck, "skip-version-check", false, "ignore --ray-version")
	cmd.Flags().String("redis-password", "", "ignored; old scripts pass it")
	// Ray 1.13 and 2.0 spell it --redis_password.
	cmd.Flags().SetNormalizeFunc(func(_ *pflag.FlagSet, name string) pflag.NormalizedName {
		return pflag.NormalizedName(strings.Replace(name, "redis_password", "redis-password", 1))
	})
	return cmd
}
