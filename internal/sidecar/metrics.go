package sidecar

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/gcs-waiter/gcs-waiter/pkg/health"
)

var bucketBounds = [...]float64{0.001, 0.005, 0.025, 0.1, 0.5, 1, 2.5, 5, 10}

// histogram is cumulative, as Prometheus wants it.
type histogram struct {
	buckets [len(bucketBounds)]uint64
	count   uint64
	sum     float64
}

func (h *histogram) observe(value float64) {
	h.count++
	h.sum += value
	for i, bound := range bucketBounds {
		if value <= bound {
			h.buckets[i]++
		}
	}
}

// metrics returns Prometheus's text format. The client library would cost
// every wait 0.8 MB of binary and 1 MiB of memory. No label holds text from a
// user or a server, so nothing needs escaping.
func (s *State) metrics() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	var page strings.Builder
	family := func(name, kind, help string) func(suffix string, value float64) {
		fmt.Fprintf(&page, "# HELP %s %s\n# TYPE %s %s\n", name, help, name, kind)
		return func(suffix string, value float64) {
			page.WriteString(name + suffix + " " + strconv.FormatFloat(value, 'f', -1, 64) + "\n")
		}
	}

	var up, lastSuccess float64
	if s.isReady() {
		up = 1
	}
	if !s.lastSuccess.IsZero() {
		lastSuccess = float64(s.lastSuccess.UnixMilli()) / 1000
	}
	family("gcs_waiter_up", "gauge", "Whether /readyz says ready.")("", up)
	family("gcs_waiter_last_success_timestamp_seconds", "gauge", "Unix time of the last successful check, or 0.")("", lastSuccess)

	failures := family("gcs_waiter_check_failures_total", "counter", "Failed checks, by cause.")
	for _, cause := range health.Causes() {
		failures(`{cause="`+string(cause)+`"}`, float64(s.failures[cause]))
	}

	durations := family("gcs_waiter_check_duration_seconds", "histogram", "Time that a check took, failed or not.")
	for i, bound := range bucketBounds {
		durations(fmt.Sprintf(`_bucket{le="%g"}`, bound), float64(s.durations.buckets[i]))
	}
	durations(`_bucket{le="+Inf"}`, float64(s.durations.count))
	durations("_sum", s.durations.sum)
	durations("_count", float64(s.durations.count))
	return page.String()
}
