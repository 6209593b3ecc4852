package health

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"net"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	podResolvConf = "search ml.svc.cluster.local svc.cluster.local cluster.local\nnameserver 10.96.0.10\noptions ndots:5\n"
	headName      = "head.ml.svc.cluster.local"
)

// world is a pod's DNS and network on a fake clock. It keeps the time of every
// query and connection attempt. The suite in test/causes does so for real.
type world struct {
	// records answers for a name with a trailing dot. An error is SERVFAIL.
	records func(name string, now time.Duration) ([]string, error)
	// dropsAAAA never answers an AAAA query.
	dropsAAAA bool
	// accepts makes the peer accept each connection and close it.
	accepts bool
	// dialError replaces the refusal that a peer otherwise gives.
	dialError   error
	maxInterval time.Duration

	mu             sync.Mutex
	start          time.Time
	queries, dials []time.Duration
	firstDial      map[string]time.Duration
	results        []Result
}

func headAt(ips func(now time.Duration) []string) func(string, time.Duration) ([]string, error) {
	return func(name string, now time.Duration) ([]string, error) {
		if name != headName+"." {
			return nil, nil
		}
		return ips(now), nil
	}
}

func from(moment time.Duration, ips ...string) func(time.Duration) []string {
	return func(now time.Duration) []string {
		if now < moment {
			return nil
		}
		return ips
	}
}

func (w *world) lookup(ctx context.Context, service *nameService, network, name string) (ips []netip.Addr, err error) {
	names := []string{name}
	if !strings.HasSuffix(name, ".") {
		names = []string{name + ".ml.svc.cluster.local.", name + ".svc.cluster.local.", name + ".cluster.local.", name + "."}
	}
	for _, name := range names {
		service.queries.Add(1)
		w.mu.Lock()
		w.queries = append(w.queries, time.Since(w.start))
		found, failed := w.records(name, time.Since(w.start))
		w.mu.Unlock()
		if w.dropsAAAA && network == "ip6" {
			<-ctx.Done()
			return nil, &net.DNSError{IsTimeout: true}
		}
		err = &net.DNSError{IsNotFound: failed == nil}
		for _, record := range found {
			if ip := netip.MustParseAddr(record); ip.Is6() == (network == "ip6") {
				ips = append(ips, ip)
			}
		}
		if ips != nil {
			return ips, nil
		}
	}
	return nil, err
}

func (w *world) dial(_ context.Context, _, address string) (net.Conn, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.dials = append(w.dials, time.Since(w.start))
	if _, seen := w.firstDial[address]; !seen {
		w.firstDial[address] = time.Since(w.start)
	}
	if !w.accepts {
		return nil, cmp.Or[error](w.dialError, syscall.ECONNREFUSED)
	}
	ours, theirs := net.Pipe()
	theirs.Close()
	return ours, nil
}

func (w *world) wait(t *testing.T, host string, length time.Duration) *world {
	synctest.Test(t, func(t *testing.T) {
		w.start, w.firstDial = time.Now(), map[string]time.Duration{}
		c := newChecker(Config{Address: Address{Host: host, Port: 1}, MaxInterval: w.maxInterval})
		c.dial = w.dial
		c.nameService = func() *nameService {
			service := &nameService{conf: parseResolvConf(podResolvConf)}
			service.lookup = func(ctx context.Context, network, name string) ([]netip.Addr, error) {
				return w.lookup(ctx, service, network, name)
			}
			return service
		}
		ctx, cancel := context.WithTimeout(t.Context(), length)
		defer cancel()
		c.loop(ctx, func(result Result) bool {
			w.results = append(w.results, result)
			return true
		})
	})
	return w
}

func perSecond(times []time.Duration, from, to time.Duration) float64 {
	first, _ := slices.BinarySearch(times, from)
	last, _ := slices.BinarySearch(times, to)
	return float64(last-first) / (to - from).Seconds()
}

func TestFleetLimits(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for name, records := range map[string]func(string, time.Duration) ([]string, error){
		"missing":        headAt(from(time.Hour)),
		"one address":    headAt(from(0, "10.0.0.1")),
		"many addresses": headAt(from(0, "10.0.0.1", "10.0.0.2", "fd00::1")),
		"failing":        func(string, time.Duration) ([]string, error) { return nil, syscall.EIO },
		"flapping":       headAt(func(time.Duration) []string { return []string{fmt.Sprint("10.0.0.", random.IntN(9))}[:random.IntN(2)] }),
	} {
		for _, host := range []string{headName, "head", "head.ml", "head.ml.svc", "head.example.com"} {
			t.Run(name+"/"+host, func(t *testing.T) {
				w := (&world{records: records}).wait(t, host, 20*time.Minute)
				assert.LessOrEqual(t, perSecond(w.queries, 0, eagerPhase), 2.0)
				assert.LessOrEqual(t, perSecond(w.dials, 0, eagerPhase), 5.0)
				assert.LessOrEqual(t, perSecond(w.queries, eagerPhase, 20*time.Minute), 1.0)
				assert.LessOrEqual(t, perSecond(w.dials, eagerPhase, 20*time.Minute), 1.0)
				assert.Greater(t, perSecond(w.queries, 19*time.Minute, 20*time.Minute), 0.3, "it never gives up")
			})
		}
	}
}

func TestPausesAreJitteredAndNeverBelowTheLimit(t *testing.T) {
	w := (&world{}).wait(t, "10.0.0.1", 3*time.Minute)
	assert.Zero(t, w.dials[0], "the first attempt is at once")
	distinct := map[time.Duration]bool{}
	for i, at := range w.dials[1 : len(w.dials)-1] {
		pause, least := w.dials[i+2]-at, 200*time.Millisecond
		if at >= 2*time.Minute {
			least = time.Second
		}
		require.GreaterOrEqual(t, pause, least)
		require.LessOrEqual(t, pause, least*11/10)
		distinct[pause] = true
	}
	assert.Greater(t, len(distinct), 500)
}

func TestMaxIntervalSlowsALongWait(t *testing.T) {
	w := (&world{maxInterval: 30 * time.Second}).wait(t, "10.0.0.1", time.Hour)
	assert.Greater(t, perSecond(w.dials, 0, eagerPhase), 4.0)
	assert.InDelta(t, 1.0/31.5, perSecond(w.dials, 10*time.Minute, time.Hour), 0.002)
}

func TestAFailingPeerIsAskedLessAndLess(t *testing.T) {
	w := (&world{accepts: true}).wait(t, "10.0.0.1", 2*time.Minute)
	assert.Less(t, w.results[1].Pause, time.Second)
	assert.Greater(t, w.results[6].Pause, 2*time.Second)
	assert.InDelta(t, 4.2, w.results[len(w.results)-1].Pause.Seconds(), 0.21)
}

func TestLargeNodeListsArePolledLessOften(t *testing.T) {
	for size, want := range map[int]float64{1000: 0.5, 2 << 20: 2, 20 << 20: 20} {
		pause := newPacer(time.Second).pauseAfter(Result{Failure: &Failure{}, Cluster: &Cluster{}, connected: true, replyBytes: size})
		assert.InDelta(t, want*1.05+0.05, pause.Seconds(), want*0.05+0.05)
	}
}

func TestANewNameIsNoticedSoon(t *testing.T) {
	for _, c := range []struct {
		host, ip, endpoint string
		dropsAAAA          bool
		median             time.Duration
	}{
		{headName, "10.0.0.1", "10.0.0.1:1", false, 600 * time.Millisecond},
		{"head", "10.0.0.1", "10.0.0.1:1", false, 600 * time.Millisecond},
		{"head.ml.svc", "10.0.0.1", "10.0.0.1:1", false, 600 * time.Millisecond},
		{"head.ml", "10.0.0.1", "10.0.0.1:1", false, 1200 * time.Millisecond},
		{headName, "10.0.0.1", "10.0.0.1:1", true, time.Second},
		{headName, "fd00::1", "[fd00::1]:1", false, 3500 * time.Millisecond},
	} {
		var delays []time.Duration
		for moment := time.Second; moment < 25*time.Second; moment += 79 * time.Millisecond {
			w := (&world{records: headAt(from(moment, c.ip)), dropsAAAA: c.dropsAAAA}).wait(t, c.host, moment+8*time.Second)
			require.Contains(t, w.firstDial, c.endpoint, c)
			delays = append(delays, w.firstDial[c.endpoint]-moment)
		}
		slices.Sort(delays)
		assert.Less(t, delays[len(delays)/2], c.median, c)
	}
}

func TestANameThatMovesIsFollowed(t *testing.T) {
	records := headAt(func(now time.Duration) []string {
		return [][]string{nil, {"10.0.0.1"}, {"10.0.0.2"}, nil, {"10.0.0.3"}}[now/(10*time.Second)]
	})
	for dialError, within := range map[error]float64{syscall.EHOSTUNREACH: 1.2, syscall.ECONNREFUSED: 2} {
		w := (&world{records: records, dialError: dialError}).wait(t, "head", 49*time.Second)
		for endpoint, moved := range map[string]float64{"10.0.0.1:1": 10, "10.0.0.2:1": 20, "10.0.0.3:1": 40} {
			assert.InDelta(t, moved+within/2, w.firstDial[endpoint].Seconds(), within/2, endpoint)
		}
		assert.Zero(t, perSecond(w.dials, 32*time.Second, 40*time.Second), "an address that is gone is not tried")
	}
}

func TestANameIsAskedForLessWhileItsPodRefuses(t *testing.T) {
	queries := func(dialError error) float64 {
		w := (&world{records: headAt(from(0, "10.0.0.1")), dialError: dialError}).wait(t, headName, eagerPhase)
		return perSecond(w.queries, 0, eagerPhase)
	}
	assert.Less(t, queries(syscall.ECONNREFUSED), 0.75*queries(syscall.EHOSTUNREACH))
}

func TestAnAttemptCutShortBlamesNobody(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, start := newChecker(plainConfig(t, "10.0.0.1:1")), time.Now()
		c.dial = func(ctx context.Context, _, _ string) (net.Conn, error) {
			if time.Since(start) < 2500*time.Millisecond {
				return nil, syscall.ECONNREFUSED
			}
			<-ctx.Done()
			return nil, ctx.Err()
		}
		ctx, cancel := context.WithTimeout(t.Context(), 3*time.Second)
		defer cancel()
		c.loop(ctx, func(result Result) bool { return assert.Equal(t, ConnectionRefused, result.Failure.Cause) })
		assert.Equal(t, 3*time.Second, time.Since(start))
	})
}
