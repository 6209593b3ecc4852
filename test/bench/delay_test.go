//go:build suite

package bench

import (
	"math/rand/v2"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/gcs-waiter/gcs-waiter/internal/peers"
	"github.com/gcs-waiter/gcs-waiter/test/lab"
)

const headName = "head.ml.svc.cluster.local"

func (b *bench) startWaiter(t *testing.T, address string) *lab.Process {
	return lab.Start(t, nil, b.waiter, address)
}

// startLoop does what KubeRay's wait-gcs-ready does, without its log lines.
func (b *bench) startLoop(t *testing.T, address string) *lab.Process {
	return lab.Start(t, b.ray.Env(), "bash", "-c", `until ray health-check --address "$0" &>/dev/null; do sleep 5; done`, address)
}

func (b *bench) startProbeLoop(t *testing.T, address string) *lab.Process {
	return lab.Start(t, lab.SystemEnv, "bash", "-c", `until "$0" -addr "$1" &>/dev/null; do sleep 1; done`, b.probe, address)
}

// trials measures the seconds from a release until the waiter exits. Each
// trial's moment is random within its own equal share of the span.
func trials(t *testing.T, count int, stagger, from, to time.Duration, start func() (waiter *lab.Process, release func())) sample {
	random := rand.New(rand.NewPCG(7, 8))
	delays := make(sample, count)
	var all sync.WaitGroup
	for i, share := range random.Perm(count) {
		moment := from + time.Duration((float64(share)+random.Float64())/float64(count)*float64(to-from))
		all.Go(func() {
			waiter, release := start()
			time.Sleep(moment)
			release()
			released := time.Now()
			assert.Zero(t, waiter.Wait())
			delays[i] = waiter.Ended.Sub(released).Seconds()
		})
		time.Sleep(stagger)
	}
	all.Wait()
	return delays
}

// delay opens a relay to the head, at a port that refused until then.
func (b *bench) delay(t *testing.T) {
	measure := func(from, to time.Duration) (delays [3]sample) {
		var all sync.WaitGroup
		for i, contender := range []struct {
			start func(*testing.T, string) *lab.Process
			count int
		}{{b.startWaiter, 200}, {b.startLoop, 50}, {b.startProbeLoop, 50}} {
			// Spread out, so that the loops' Python does not crowd the machine.
			stagger := 200 * time.Second / time.Duration(contender.count)
			all.Go(func() {
				delays[i] = trials(t, contender.count, stagger, from, to, func() (*lab.Process, func()) {
					address := peers.FreeAddress(t)
					return contender.start(t, address), func() { go peers.Serve(peers.Listen(t, address), peers.Forwards(b.head)) }
				})
			})
		}
		all.Wait()
		return delays
	}
	row := func(what string, delays [3]sample, of func(sample) float64, charted bool, target string, times float64) {
		b.compare(comparison{what, "s", of(delays[0]), of(delays[1]), of(delays[2]), charted}, target, of(delays[0])*times <= of(delays[1]))
	}
	early := measure(time.Second, 2*time.Minute)
	row("Delay in the first two minutes, median", early, sample.median, true, "20 times less", 20)
	row("Delay in the first two minutes, worst", early, sample.worst, false, "30 times less", 30)
	row("Delay later, median", measure(125*time.Second, 170*time.Second), sample.median, false, "3 times less", 3)
}

func (b *bench) dns(t *testing.T) {
	var delays [2]sample
	var all sync.WaitGroup
	for i, host := range []string{headName, "head"} {
		all.Go(func() {
			delays[i] = trials(t, 100, 200*time.Millisecond, time.Second, 2*time.Minute, func() (*lab.Process, func()) {
				dns := lab.StartDNS(t)
				return dns.Pod(t).Start(t, "/gcs-waiter", host+":"+lab.Port(b.head)), func() { dns.Set(headName, "127.0.0.1") }
			})
		})
	}
	all.Wait()
	for i, what := range []string{"Delay after a full name appears in DNS, median", "Delay after a short name appears in DNS, median"} {
		b.compare(alone(what, "s", delays[i].median()), "under 0.6 s", delays[i].median() < 0.6)
	}
}
