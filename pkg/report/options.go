// Package report turns the results of package health into gcs-waiter's output:
// plain text, JSON lines, or a live line on a terminal.
package report

import (
	"io"
	"time"
)

// The defaults of the gcs-waiter command.
const (
	DefaultThreshold = 120 * time.Second
	DefaultFAQURL    = "https://docs.ray.io/en/latest/cluster/kubernetes/troubleshooting/troubleshooting.html#worker-init-container"
)

// Options say where the output goes and how much of it there is.
type Options struct {
	// Out takes progress and all JSON. Err takes errors as text.
	Out, Err io.Writer
	JSON     bool
	// Quiet leaves only the errors of a failure. Verbose adds each failed attempt.
	Quiet, Verbose bool

	// Threshold is how long errors are held back.
	Threshold time.Duration
	FAQURL    string
	// Watching is for results that go on after a success. It logs changes of
	// state in place of heartbeats, and counts the threshold for each outage.
	Watching bool
}
