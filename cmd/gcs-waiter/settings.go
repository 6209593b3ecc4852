package main

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/gcs-waiter/gcs-waiter/internal/text"
	"github.com/gcs-waiter/gcs-waiter/pkg/health"
	"github.com/gcs-waiter/gcs-waiter/pkg/report"
)

// settings holds the flags of every command.
type settings struct {
	address        string
	attemptTimeout time.Duration
	maxInterval    time.Duration
	tlsServerName  string
	tlsSkipVerify  bool
	rayVersion     string
	minNodes       int
	minResources   resourcesValue
	log            report.Options

	timeout          time.Duration
	listen           string
	component        string
	skipVersionCheck bool
}

func newSettings() *settings {
	return &settings{
		attemptTimeout: health.DefaultAttemptTimeout,
		maxInterval:    health.DefaultMaxInterval,
		minResources:   resourcesValue{},
		log:            report.Options{Threshold: report.DefaultThreshold, FAQURL: report.DefaultFAQURL},
	}
}

// addAttemptFlags adds the flags of every command that asks the GCS.
func (s *settings) addAttemptFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&s.address, "address", "", "the GCS's `HOST:PORT`, in place of the argument")
	flags.Var(durationValue{&s.attemptTimeout, time.Millisecond}, "attempt-timeout", "time limit of one attempt")
	flags.StringVar(&s.tlsServerName, "tls-server-name", "", "the `NAME` that the GCS's certificate must have, if not the host")
	flags.BoolVar(&s.tlsSkipVerify, "tls-skip-verify", false, "accept any certificate from the GCS")
	flags.Var(versionValue{&s.rayVersion}, "ray-version", "require this Ray version, such as 2.54.0")
	flags.Var(countValue{&s.minNodes}, "min-nodes", "require N live nodes, the head included")
	flags.Var(s.minResources, "min-resource", "require a total over the live nodes, such as GPU=16; repeatable")
	flags.Var(formatValue{&s.log.JSON}, "log-format", "text or json")
	flags.BoolVarP(&s.log.Quiet, "quiet", "q", false, "print nothing on success, and only the errors on failure")
	_ = cmd.RegisterFlagCompletionFunc("log-format", cobra.FixedCompletions([]string{"text", "json"}, cobra.ShellCompDirectiveNoFileComp))
	cmd.ValidArgsFunction = cobra.NoFileCompletions
}

// addLoopFlags adds the flags of the commands that try again.
func (s *settings) addLoopFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.Var(durationValue{&s.log.Threshold, 0}, "threshold", "hold errors back for this long")
	flags.Var(durationValue{&s.maxInterval, health.DefaultMaxInterval}, "max-interval", "back off to this pause after two minutes")
	flags.StringVar(&s.log.FAQURL, "faq-url", s.log.FAQURL, "the `URL` in the \"Still waiting\" line")
	flags.BoolVarP(&s.log.Verbose, "verbose", "v", false, "print each failure as it happens")
}

func variableOf(flag string) string {
	return "GCS_WAITER_" + strings.ToUpper(strings.ReplaceAll(flag, "-", "_"))
}

// applyVariables gives each flag that was not passed the value of its variable.
func (s *settings) applyVariables(flags *pflag.FlagSet) error {
	var first error
	opposite := map[string]string{"quiet": "verbose", "verbose": "quiet"}
	flags.VisitAll(func(flag *pflag.Flag) {
		value := text.Bare(os.Getenv(variableOf(flag.Name)))
		if flag.Changed || flags.Changed(opposite[flag.Name]) || value == "" || flag.Name == "help" || flag.Name == "version" {
			return
		}
		err := flag.Value.Set(value)
		if err != nil && flag.Value.Type() == "bool" {
			err = errors.New("write true or false")
		}
		if err != nil && first == nil {
			first = fmt.Errorf("invalid value %q in %s: %w", value, variableOf(flag.Name), err)
		}
	})
	if first == nil && s.log.Quiet && s.log.Verbose {
		return errors.New("--quiet and --verbose contradict each other; give one")
	}
	return first
}

// config gathers the arguments, the flags and the environment. fallback is the
// address to use where the user gave none.
func (s *settings) config(cmd *cobra.Command, args []string, fallback string) (health.Config, error) {
	if err := s.applyVariables(cmd.Flags()); err != nil {
		return health.Config{}, err
	}
	address, source, err := s.givenAddress(cmd, args)
	if err != nil {
		return health.Config{}, err
	}
	if source == "" {
		address = fallback
	}
	config, err := health.ConfigFromEnv(address)
	if errors.Is(err, health.ErrNoAddress) {
		err = fmt.Errorf("%w: give one, as in \"%s HOST:6379\", or set GCS_WAITER_ADDRESS, RAY_ADDRESS or FQ_RAY_IP", err, cmd.CommandPath())
	}
	if config.Address.Source == "" {
		config.Address.Source = source
	}
	config.AttemptTimeout, config.MaxInterval = s.attemptTimeout, s.maxInterval
	config.TLSServerName, config.TLSSkipVerify = s.tlsServerName, s.tlsSkipVerify
	config.MinNodes, config.MinResources = s.minNodes, s.minResources
	config.Component = s.component
	if !s.skipVersionCheck {
		config.RayVersion = s.rayVersion
	}
	return config, err
}

// givenAddress returns an empty source if the user gave us no address.
func (s *settings) givenAddress(cmd *cobra.Command, args []string) (address, source string, err error) {
	hasFlag := cmd.Flags().Changed("address")
	switch {
	case len(args) > 1:
		return "", "", fmt.Errorf("%d arguments were given where one address goes; a command to run goes after \"--\", and \"hostname -I\" can give several IPs", len(args))
	case len(args) == 1 && hasFlag && args[0] != s.address:
		return "", "", errors.New("the argument and --address give two addresses; give one")
	case len(args) == 1:
		address, source = args[0], "the argument"
	case hasFlag:
		address, source = s.address, "--address"
	case s.address != "":
		address, source = s.address, variableOf("address")
	default:
		return "", "", nil
	}
	if _, err = health.ParseAddress(address); err != nil && source == variableOf("address") {
		err = fmt.Errorf("%s: %w", source, err)
	}
	return address, source, err
}

// output keeps standard output free if there is a COMMAND.
func (s *settings) output(cmd *cobra.Command) report.Options {
	options := s.log
	options.Out, options.Err = os.Stdout, os.Stderr
	if cmd.ArgsLenAtDash() >= 0 {
		options.Out = os.Stderr
	}
	return options
}
