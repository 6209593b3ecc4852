//go:build suite

package bench

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gcs-waiter/gcs-waiter/internal/peers"
	"github.com/gcs-waiter/gcs-waiter/test/lab"
)

// buildHasty builds the binary with every pause 100,000 times shorter.
func buildHasty(t *testing.T) string {
	dir, limits := t.TempDir(), lab.Path("pkg/health/limits.go")
	source := lab.Read(t, limits)
	require.Contains(t, source, "second = time.Second\n")
	hasty := lab.Write(t, dir, "limits.go", strings.Replace(source, "second = time.Second\n", "second = 10 * time.Microsecond\n", 1))
	overlay := lab.Write(t, dir, "overlay.json", fmt.Sprintf(`{"Replace": {%q: %q}}`, limits, hasty))
	lab.Start(t, append(os.Environ(), "GOFLAGS=-overlay="+overlay), "make", "-C", lab.Path(), "build", "BINARY="+dir+"/built").Exits(0)
	lab.Shell(t, dir, "cp built gcs-waiter")
	return dir + "/gcs-waiter"
}

func (b *bench) soak(t *testing.T) {
	const attempts, limitInExamples = 100_000, 32
	binary, address, dns := buildHasty(t), peers.FreeAddress(t), lab.StartDNS(t)
	dns.Set(headName, "127.0.0.1")
	peer := func(handler peers.Handler) func() func() {
		return func() func() {
			listener := peers.Listen(t, address)
			go peers.Serve(listener, handler)
			return func() { listener.Close() }
		}
	}
	// Each begins a kind of failure, and returns what ends it.
	kinds := []func() func(){
		func() func() { return func() {} },
		func() func() { dns.Failing.Store(true); return func() { dns.Failing.Store(false) } },
		func() func() { dns.Silent.Store(true); return func() { dns.Silent.Store(false) } },
		func() func() { dns.Set(headName); return func() { dns.Set(headName, "127.0.0.1") } },
		peer(peers.Resets), peer(peers.Silent), peer(peers.Repeats("", "garbage", time.Millisecond)),
		peer(peers.Says("-ERR\r\n")), peer(peers.Says("HTTP/1.1 400\r\n")), peer(peers.Forwards(peers.Envoy(t))),
		peer(peers.Forwards(b.ray.GCS(t, lab.TokenEnv("token")...))),
		peer(peers.Forwards(b.ray.GCS(t, lab.NewCA(t, "ca").Issue(t, lab.Request{}).Env()...))),
		peer(peers.Forwards(b.head)),
	}
	start := func(env ...string) *lab.Process {
		pod := dns.Pod(t)
		pod.Mounts["/gcs-waiter"], pod.Env = binary, env
		return pod.Start(t, "/gcs-waiter", headName+":"+lab.Port(address), "--min-nodes=2", "--verbose", "--log-format=json", "--attempt-timeout=50ms")
	}
	plain, wide := start(), start("GOMAXPROCS=128")
	refused := lab.Start(t, nil, binary, peers.FreeAddress(t), "--verbose")

	var heaps, files sample
	for min(refused.Count("(dial tcp"), plain.Count("attempt_failed"), wide.Count("attempt_failed")) < attempts {
		for _, begin := range kinds {
			end := begin()
			time.Sleep(200 * time.Millisecond)
			end()
		}
		require.True(t, refused.Running() && plain.Running() && wide.Running())
		open, err := os.ReadDir("/proc/" + pidOf(wide) + "/fd")
		require.NoError(t, err)
		heaps, files = append(heaps, memory(t, wide, "RssAnon")), append(files, float64(len(open)))
	}
	causes := regexp.MustCompile(`"cause":"\w+"`).FindAllString(wide.Output(), -1)
	slices.Sort(causes)
	b.compareMemory("Peak memory after 100,000 attempts, all refused", memory(t, refused, "VmHWM"), false)
	b.compareMemory("Peak memory after 100,000 attempts, with failures of every kind", memory(t, plain, "VmHWM"), false)
	b.note("Memory at the end of that soak", "%.1f MiB of the binary's own pages, and %.1f MiB private", memory(t, plain, "RssFile"), memory(t, plain, "RssAnon"))

	half, peak := len(heaps)/2, memory(t, wide, "VmHWM")
	b.note(fmt.Sprintf("The same soak with `GOMAXPROCS=128`, through %d causes", len(slices.Compact(causes))),
		"peak %.1f MiB; from its first half to its second, median private memory %.1f and %.1f MiB, open files %.0f and %.0f",
		peak, heaps[:half].median(), heaps[half:].median(), files[:half].median(), files[half:].median())
	assert.Less(t, peak, float64(limitInExamples))
	assert.Less(t, files[half:].median(), files[:half].median()+5)
}
