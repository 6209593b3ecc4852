package health

import "time"

// Thousands of waiters share one DNS server and one head. These limits say how
// hard one waiter may press them; docs/performance.md has the reasons.
const (
	// second is the unit of every limit. The benchmark builds a binary with a
	// shorter one, to make 100,000 attempts in minutes.
	second = time.Second

	// eagerPhase is how long a head can be expected to be still starting.
	eagerPhase = 120 * second
	// The least pause for each connection attempt, during that phase and after it.
	eagerPause   = second / 5
	patientPause = second

	// The pause grows between these while a peer accepts connections and fails.
	firstBusyPause = second / 4
	lastBusyPause  = 4 * second

	// readyPause is how long Watch rests after a success.
	readyPause = 5 * second

	// After a list of nodes the pause is the longer of these.
	nodeListPause       = second / 2
	nodeListPausePerMiB = second

	// The time that one DNS query buys: 1.25 a second for peeks and 0.5 for
	// full lookups. Both double after the eager phase.
	peekQueryGap = second * 4 / 5
	fullQueryGap = 2 * second
	// maxQueryDebt is how far full lookups may run ahead of their budget.
	maxQueryDebt = 40 * second
)

// Limits on what a peer can make us hold in memory.
const (
	maxHeaderBytes   = 64 << 10
	maxReplyBytes    = 256 << 10
	maxNodeListBytes = 64 << 20
)
