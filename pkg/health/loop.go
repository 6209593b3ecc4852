package health

import (
	"context"
	"fmt"
	"time"
)

// Check makes one attempt.
func Check(ctx context.Context, config Config) Result {
	return newChecker(config).attempt(ctx)
}

// Wait tries until the GCS is ready and every condition holds, or ctx ends. It
// calls observe, which may be nil, with each result, on the caller's goroutine.
//
// Its error wraps the cause of ctx and, if there was one, the last [*Failure].
func Wait(ctx context.Context, config Config, observe func(Result)) error {
	var last *Result
	newChecker(config).loop(ctx, func(result Result) bool {
		if last = &result; observe != nil {
			observe(result)
		}
		return result.Failure != nil
	})
	switch {
	case last == nil:
		return context.Cause(ctx)
	case last.Failure != nil:
		return fmt.Errorf("%w: %w", context.Cause(ctx), last.Failure)
	}
	return nil
}

// Watch is like [Wait], but goes on after a success, until ctx ends.
func Watch(ctx context.Context, config Config, observe func(Result)) {
	newChecker(config).loop(ctx, func(result Result) bool {
		observe(result)
		return true
	})
}

// loop makes one attempt at a time until ctx ends or more returns false.
func (c *checker) loop(ctx context.Context, more func(Result) bool) {
	pace := newPacer(c.config.MaxInterval)
	for first := true; ctx.Err() == nil; first = false {
		result := c.attempt(ctx)
		if result.Failure != nil && hasEnded(ctx) && !lastedLongEnough(result, first) {
			<-ctx.Done()
			return
		}
		result.Pause = pace.pauseAfter(result)
		if c.name != nil {
			c.name.refused = result.Failure != nil && result.Failure.Cause == ConnectionRefused
			c.name.slowdown = 1
			if pace.isPatient() {
				c.name.slowdown = 2
			}
			if c.name.known.err != nil {
				// Until the next query there is nothing new to try.
				result.Pause = max(result.Pause, time.Until(c.name.nextPeek))
			}
		}
		if !more(result) {
			return
		}
		sleep(ctx, result.Pause)
	}
}

// lastedLongEnough tells whether an attempt that was cut short says anything
// about the peer. One cut in mid-dial would blame a firewall that is not there.
func lastedLongEnough(result Result, first bool) bool {
	return result.Duration >= time.Second || (first && result.Duration >= 100*time.Millisecond)
}

// hasEnded also looks at the clock: a socket can time out just before its context does.
func hasEnded(ctx context.Context) bool {
	deadline, has := ctx.Deadline()
	return ctx.Err() != nil || (has && !time.Now().Before(deadline))
}

func sleep(ctx context.Context, d time.Duration) {
	timer := time.NewTimer(d)
	defer timer.Stop()
	select {
	case <-ctx.Done():
	case <-timer.C:
	}
}
