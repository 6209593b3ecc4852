package report

import (
	"fmt"
	"log/slog"
	"time"

	"github.com/gcs-waiter/gcs-waiter/pkg/health"
)

// group is every failure with one cause. It keeps only the last, so memory
// does not grow with the wait.
type group struct {
	failure *health.Failure
	// count, first and last describe the failures that are not printed yet.
	count       int
	first, last time.Duration
	explained   bool
}

// groups is in the order in which the causes were first seen.
type groups []*group

func (gs *groups) add(failure *health.Failure, elapsed time.Duration) (isNew bool) {
	var found *group
	for _, g := range *gs {
		if g.failure.Cause == failure.Cause {
			found = g
		}
	}
	if isNew = found == nil; isNew {
		found = &group{}
		*gs = append(*gs, found)
	}
	if found.count == 0 {
		found.first = elapsed
	}
	found.failure, found.last = failure, elapsed
	found.count++
	return isNew
}

// flush returns the event for the failures that are not printed yet: an
// explanation the first time, and after that only a count.
func (g *group) flush() event {
	e := event{name: "errors", level: slog.LevelError, fields: append(failureFields(g.failure),
		slog.Int("count", g.count),
		slog.Int("first_seen_seconds", wholeSeconds(g.first)),
		slog.Int("last_seen_seconds", wholeSeconds(g.last)),
	)}
	times := "times"
	if g.count == 1 {
		times = "time"
	}
	if g.explained {
		e.name, times = "errors_repeated", "more "+times
	} else {
		e.notes = []string{g.failure.Hint, "last error: " + g.failure.Detail}
	}
	e.message = fmt.Sprintf("%ds-%ds, %d %s: %s.", wholeSeconds(g.first), wholeSeconds(g.last), g.count, times, g.failure.Statement)
	g.count, g.explained = 0, true
	return e
}
