// Package sidecar serves the last result of a watched GCS over HTTP.
package sidecar

import (
	"sync"
	"time"

	"github.com/gcs-waiter/gcs-waiter/pkg/health"
)

// failuresToLose is how many attempts in a row must fail before a ready GCS
// counts as lost.
const failuresToLose = 3

// State is what the routes answer from. No method waits for the network.
type State struct {
	// grace is how long past its next attempt a success may still be served:
	// long enough for one attempt to time out and the next to succeed.
	grace time.Duration

	mu             sync.Mutex
	last           *health.Result
	lastSuccess    time.Time
	freshUntil     time.Time
	failuresInARow int
	failures       map[health.Cause]uint64
	durations      histogram
}

// NewState returns a State that is not ready.
func NewState(attemptTimeout time.Duration) *State {
	return &State{grace: 2*attemptTimeout + time.Second, failures: map[health.Cause]uint64{}}
}

// Observe takes one result, and tells whether the state is now ready.
func (s *State) Observe(result health.Result) (ready bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.last = &result
	s.durations.observe(result.Duration.Seconds())
	if result.Failure == nil {
		s.lastSuccess, s.failuresInARow = time.Now(), 0
		s.freshUntil = s.lastSuccess.Add(result.Pause + s.grace)
		return true
	}
	s.failures[result.Failure.Cause]++
	// A count of nodes is an answer, not a hiccup.
	if s.failuresInARow++; s.failuresInARow >= failuresToLose || result.Cluster != nil {
		s.freshUntil = time.Time{}
	}
	return s.isReady()
}

func (s *State) isReady() bool {
	return time.Now().Before(s.freshUntil)
}

// readiness returns the body of /readyz.
func (s *State) readiness() (body string, ready bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case s.isReady():
		return "ready\n", true
	case s.last == nil:
		return "not ready: starting\nThe first attempt has no result yet.\n", false
	case s.last.Failure == nil:
		return "not ready: stale\nThe last success is too old, and no attempt has finished since.\n", false
	}
	failure := s.last.Failure
	return "not ready: " + string(failure.Cause) + "\n" + failure.Statement + ".\n" + failure.Hint + "\nerror: " + failure.Detail + "\n", false
}
