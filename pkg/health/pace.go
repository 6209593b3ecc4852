package health

import (
	"math/rand/v2"
	"time"

	"github.com/cenkalti/backoff/v4"
)

// pacer chooses the pause after each attempt, within the limits of limits.go.
type pacer struct {
	eager, patient, busy, ready backoff.BackOff
	outageStart                 time.Time
	attempts                    int
}

func newPacer(maxInterval time.Duration) *pacer {
	longest := time.Duration(maxInterval.Seconds() * float64(second))
	return &pacer{
		eager:       growing(eagerPause, eagerPause),
		patient:     growing(patientPause, longest),
		busy:        growing(firstBusyPause, max(lastBusyPause, longest)),
		ready:       growing(max(readyPause, longest), max(readyPause, longest)),
		outageStart: time.Now(),
	}
}

// growing returns pauses that grow from first to last, and never give up.
// Jitter adds up to a tenth, and never takes a pause below its limit.
func growing(first, last time.Duration) backoff.BackOff {
	const spread = 0.045
	centre := func(d time.Duration) time.Duration { return time.Duration(float64(d)/(1-spread)) + 1 }
	return backoff.NewExponentialBackOff(
		backoff.WithInitialInterval(centre(first)),
		backoff.WithMaxInterval(centre(last)),
		backoff.WithMultiplier(1.5),
		backoff.WithRandomizationFactor(spread),
		backoff.WithMaxElapsedTime(0),
	)
}

func (p *pacer) isPatient() bool {
	return time.Since(p.outageStart) >= eagerPhase
}

func (p *pacer) pauseAfter(result Result) time.Duration {
	var pause time.Duration
	switch {
	case result.Failure == nil:
		p.patient.Reset()
		pause = p.ready.NextBackOff()
	case p.isPatient():
		pause = p.patient.NextBackOff()
	default:
		pause = p.eager.NextBackOff()
	}
	if result.dials > 1 {
		each := eagerPause
		if p.isPatient() {
			each = patientPause
		}
		pause += time.Duration(result.dials-1) * each
	}

	if result.connected && result.Failure != nil && result.Cluster == nil {
		pause = max(pause, p.busy.NextBackOff())
	} else {
		p.busy.Reset()
	}
	if result.Cluster != nil || result.replyBytes > 0 {
		listPause := max(nodeListPause, nodeListPausePerMiB*time.Duration(result.replyBytes)>>20, 2*result.Duration)
		pause = max(pause, listPause+rand.N(listPause/10))
	}

	// Waiters that start together must not stay in step.
	if p.attempts++; p.attempts == 1 {
		pause += rand.N(eagerPause / 2)
	}
	if result.Failure == nil {
		p.outageStart = time.Now().Add(pause)
	}
	return pause
}
