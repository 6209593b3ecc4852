package health

import (
	"context"
	"math/rand/v2"
	"net/netip"
	"slices"
	"time"
)

const peekTimeout = time.Second

// nameTracker follows one name on a budget of DNS queries.
//
// A full lookup is the truth, but under ndots:5 it can cost eight queries or
// more, so it is rare. In between the tracker peeks: one query, for the full
// name that the host most likely stands for. A peek that shows a change
// triggers a full lookup at once.
type nameTracker struct {
	service *nameService
	host    string
	// slowdown stretches the budget, which starts at under two queries a second.
	slowdown float64
	// refused halves the peeks. A pod that refuses is alive, so its name seldom moves.
	refused bool

	known              answer
	nextPeek, nextFull time.Time
	// free is true if the last lookup sent no query that we could see: a hosts
	// entry or the system's resolver answered, and a peek would tell nothing.
	free     bool
	peeks    int
	lastPeek map[string]string
}

func newNameTracker(service *nameService, host string) *nameTracker {
	return &nameTracker{service: service, host: host, slowdown: 1, lastPeek: map[string]string{}}
}

// resolve returns what is known of the name, after asking if the budget allows.
func (t *nameTracker) resolve(ctx context.Context) answer {
	switch now := time.Now(); {
	case now.Before(t.nextPeek):
	case t.free || !now.Before(t.nextFull) || t.peekShowsChange(ctx):
		t.lookUp(ctx)
	}
	return t.known
}

func (t *nameTracker) lookUp(ctx context.Context) {
	found := t.service.lookupBoth(ctx, t.service.conf.lookupName(t.host), t.service.conf.prefersIPv6())
	if found.digest(false) != t.known.digest(false) || found.digest(true) != t.known.digest(true) {
		clear(t.lastPeek)
	}
	t.known = found

	queries := t.service.queries.Swap(0)
	if t.free = queries == 0; t.free {
		t.nextPeek = t.after(t.nextPeek, 2*peekQueryGap) // the system's resolver may have sent two
		return
	}
	if !t.nextPeek.After(time.Now()) {
		t.nextPeek = t.after(t.nextPeek, peekQueryGap)
	}
	if found.isFailing() {
		queries *= 2 // spare a name server in trouble; a peek will notice its recovery
	}
	t.nextFull = t.after(t.nextFull, time.Duration(queries)*fullQueryGap)
}

func (t *nameTracker) peekShowsChange(ctx context.Context) bool {
	guesses := t.service.conf.guesses(t.host)
	guess := guesses[t.peeks%len(guesses)]
	t.peeks++
	ipv6 := t.service.conf.prefersIPv6()
	if len(t.known.ips) > 0 {
		ipv6 = !slices.ContainsFunc(t.known.ips, netip.Addr.Is4)
	}

	ctx, cancel := context.WithTimeout(ctx, peekTimeout)
	defer cancel()
	peeked := t.service.lookupFamily(ctx, guess, ipv6)
	peekedDigest, knownDigest := peeked.digest(ipv6), t.known.digest(ipv6)
	gap := time.Duration(max(t.service.queries.Swap(0), 1)) * peekQueryGap
	if t.refused && peekedDigest == knownDigest {
		gap *= 2
	}
	t.nextPeek = t.after(t.nextPeek, gap)

	if time.Until(t.nextFull) > t.stretch(maxQueryDebt) {
		return false // answers that keep changing must not break the budget
	}
	before, seen := t.lastPeek[guess]
	if !seen {
		before = knownDigest
	}
	t.lastPeek[guess] = peekedDigest
	return peekedDigest != before || (peeked.err == nil && t.known.err != nil)
}

// after returns the time one jittered gap after due, or after now if that is later.
func (t *nameTracker) after(due time.Time, gap time.Duration) time.Time {
	if now := time.Now(); now.After(due) {
		due = now
	}
	gap = t.stretch(gap)
	return due.Add(gap + rand.N(gap/10+1))
}

func (t *nameTracker) stretch(d time.Duration) time.Duration {
	return time.Duration(float64(d) * t.slowdown)
}
