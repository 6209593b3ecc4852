//go:build suite

package causes

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/gcs-waiter/gcs-waiter/internal/peers"
	"github.com/gcs-waiter/gcs-waiter/test/lab"
)

// gcsAt makes a real GCS reachable on one IP only, and returns ":port".
func gcsAt(t *testing.T, ip string) string {
	port := ":" + lab.Port(peers.FreeAddress(t))
	go peers.Serve(peers.Listen(t, ip+port), peers.Forwards(lab.RayVersion(t, lab.NewestRay).GCS(t)))
	return port
}

func TestANameThatAppearsAndMoves(t *testing.T) {
	for _, host := range []string{headName, "demo-head-svc", "demo-head-svc.ml", "demo-head-svc.ml.svc", headName + "."} {
		t.Run(host, func(t *testing.T) {
			t.Parallel()
			dns, port := lab.StartDNS(t), gcsAt(t, "127.0.1.2")
			waiter := dns.Pod(t).Start(t, "/gcs-waiter", "--verbose", host+port).Await("does not exist")
			dns.Set(headName, "127.0.1.1")
			waiter.Await("127.0.1.1" + port + " refused")
			dns.Set(headName, "127.0.1.2")
			waiter.Exits(0)
		})
	}
}

func TestAwkwardNames(t *testing.T) {
	dropPackets(t, "127.0.2.1")
	port := gcsAt(t, "127.0.2.3")
	check := func(pod lab.Container, address string) { pod.Start(t, "/gcs-waiter", "check", address).Exits(0) }

	dns := lab.StartDNS(t)
	dns.Set(headName, "127.0.2.1", "127.0.2.2", "127.0.2.3")
	check(dns.Pod(t), headName+port)
	assert.EqualValues(t, 2, dns.Queries.Load(), "a full name skips the search list")

	dns.Set("v6.ml.svc.cluster.local", "::1")
	check(dns.Pod(t), "v6"+gcsAt(t, "[::1]"))

	dns.Set("outside.example", "127.0.2.3")
	check(dns.Pod(t), "outside.example"+port)

	dns.DropsAAAA.Store(true)
	check(dns.Pod(t), headName+port)

	// The hosts file needs no name server, and a dead server is passed over.
	dead := lab.StartDNS(t)
	dead.Silent.Store(true)
	withHosts := dead.Pod(t)
	withHosts.Mounts["/etc/hosts"] = lab.Write(t, t.TempDir(), "hosts", "127.0.2.3 ray_head "+headName+"\n")
	check(withHosts, "RAY_HEAD"+port)
	check(withHosts, headName+port)
	assert.Zero(t, dead.Queries.Load())
	dns.Pod(t, dead).Start(t, "/gcs-waiter", headName+port, "--attempt-timeout=2", "--timeout=60").Exits(0)
}

// A slow machine can only lower these counts.
func TestQueriesStayWithinTheLimit(t *testing.T) {
	const seconds = 40
	servers := map[string]*lab.DNS{}
	start := time.Now()
	for _, host := range []string{headName, "demo-head-svc", "outside.example"} {
		for _, state := range []string{"missing", "refusing", "failing"} {
			dns := lab.StartDNS(t)
			dns.Failing.Store(state == "failing")
			if state == "refusing" {
				dns.Set(headName, "127.0.0.1")
				dns.Set("outside.example", "127.0.0.1")
			}
			servers[host+" "+state] = dns
			dns.Pod(t).Start(t, "/gcs-waiter", host+":1")
		}
	}
	time.Sleep(seconds * time.Second)
	for name, dns := range servers {
		rate := float64(dns.Queries.Load()) / time.Since(start).Seconds()
		t.Logf("%s: %.2f queries a second", name, rate)
		assert.Positive(t, rate, name)
		assert.LessOrEqual(t, rate, 2.0, name)
	}
}
