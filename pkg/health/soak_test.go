package health

import (
	"os"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gcs-waiter/gcs-waiter/internal/peers"
	"github.com/gcs-waiter/gcs-waiter/internal/standin"
)

type footprint struct{ goroutines, files, heap int }

func measureFootprint() footprint {
	runtime.GC()
	runtime.GC() // the second empties the buffer pools
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	files, _ := os.ReadDir("/dev/fd")
	return footprint{runtime.NumGoroutine(), len(files), int(stats.HeapAlloc)}
}

// The benchmark soaks the binary itself, for much longer.
func TestNoKindOfFailureLeaks(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(128))
	ca := issue(t, nil, nil)
	secure := tlsGCS(t, ca, issue(t, ca, nil))
	small, frozen := peers.GCS(t, standin.Behaviour{NodeList: standin.NodeList(standin.Nodes{Count: 9})}), peers.GCS(t, standin.Behaviour{Frozen: true})
	checkers := []*checker{
		newChecker(tlsConfig(t, secure, ca, nil)),
		newChecker(tlsConfig(t, secure, issue(t, nil, nil), nil)),
		checkerWithHosts(t, peers.FreeAddress(t), peers.Start(t, peers.Silent), small.Address()),
	}
	for _, address := range []string{
		secure, small.Address(), frozen.Address(), peers.FreeAddress(t), peers.Envoy(t),
		peers.Start(t, peers.Resets), peers.Start(t, peers.Silent), peers.Start(t, peers.Repeats("", "garbage", time.Millisecond)),
	} {
		checkers = append(checkers, newChecker(plainConfig(t, address)))
	}
	soak := func(rounds int) {
		for range rounds {
			for _, c := range checkers {
				c.config.AttemptTimeout, c.config.MinNodes = 20*time.Millisecond, 10
				require.NotNil(t, c.attempt(t.Context()).Failure)
			}
			small.TakeCalls()
			frozen.TakeCalls()
		}
	}

	soak(10)
	before := measureFootprint()
	const rounds = 60
	soak(rounds)
	// One leak in each round would be far past these margins.
	assert.EventuallyWithT(t, func(t *assert.CollectT) {
		after := measureFootprint()
		assert.Less(t, after.goroutines-before.goroutines, rounds/6)
		assert.Less(t, after.files-before.files, rounds/6)
		assert.Less(t, after.heap-before.heap, rounds*10<<10)
	}, 10*time.Second, 100*time.Millisecond)
}
