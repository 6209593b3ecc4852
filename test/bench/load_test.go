//go:build suite

package bench

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gcs-waiter/gcs-waiter/internal/peers"
	"github.com/gcs-waiter/gcs-waiter/pkg/health"
	"github.com/gcs-waiter/gcs-waiter/test/lab"
)

// probeLivez asks as the kubelet does: on a new connection, with a second to answer.
func probeLivez(address string) bool {
	deadline := time.Now().Add(time.Second)
	conn, err := (&net.Dialer{Deadline: deadline, KeepAlive: -1}).Dial("tcp", address)
	if err != nil {
		return false
	}
	defer conn.Close()
	_ = conn.SetDeadline(deadline)
	_, _ = io.WriteString(conn, "GET /livez HTTP/1.1\r\nHost: pod\r\nConnection: close\r\n\r\n")
	reply, err := io.ReadAll(conn)
	return err == nil && bytes.HasPrefix(reply, []byte("HTTP/1.1 200"))
}

func (b *bench) serve(t *testing.T) {
	const clients, requests = 200, 100
	address, listen := peers.FreeAddress(t), peers.FreeAddress(t)
	b.ray.StartGCS(t, address).AwaitPort(address).Signal(syscall.SIGSTOP)
	server := lab.Start(t, nil, b.waiter, "serve", address, "--listen", listen).AwaitPort(listen)

	latencies := make(sample, clients*requests)
	var failed atomic.Int32
	var all sync.WaitGroup
	for client := range clients {
		all.Go(func() {
			for request := range requests {
				start := time.Now()
				if !probeLivez(listen) {
					failed.Add(1)
				}
				latencies[client*requests+request] = 1000 * time.Since(start).Seconds()
			}
		})
	}
	all.Wait()
	slowest := latencies.quantile(0.99)
	b.compare(alone("`/livez`, 200 clients, GCS frozen, 99th percentile", "ms", slowest), "under 50 ms; none fails", slowest < 50 && failed.Load() == 0)
	b.note("`serve` under those 200 clients", "%d of %d requests failed; peak %.0f MiB", failed.Load(), len(latencies), memory(t, server, "VmHWM"))

	// The most that clients can make it hold: every connection in the middle of long headers.
	for range 2000 {
		conn, err := net.Dial("tcp", listen)
		require.NoError(t, err)
		defer conn.Close()
		_, _ = fmt.Fprintf(conn, "GET /livez HTTP/1.1\r\nX: %07000d", 0)
	}
	lab.Until(t, "/livez", func() bool { return probeLivez(listen) })
	b.note("`serve` with 2000 clients that never finish their headers", "peak %.0f MiB", memory(t, server, "VmHWM"))
}

func (b *bench) fleet(t *testing.T) {
	// More processes than this would take both cores just by waiting.
	const waiters, processes = 2000, 500
	address := peers.FreeAddress(t)
	parsed, err := health.ParseAddress(address)
	require.NoError(t, err)
	ctx, cancel := context.WithTimeout(t.Context(), lab.Patience)
	defer cancel()

	released := make([]time.Time, waiters)
	var all sync.WaitGroup
	for i := range waiters {
		if i < processes {
			p := b.startWaiter(t, address)
			all.Go(func() {
				assert.Zero(t, p.Wait())
				released[i] = p.Ended
			})
			continue
		}
		all.Go(func() {
			err := health.Wait(ctx, health.Config{Address: parsed}, nil)
			released[i] = time.Now()
			assert.NoError(t, err)
		})
	}
	time.Sleep(5 * time.Second)
	start := time.Now()
	gcs := b.ray.StartGCS(t, address)
	all.Wait()
	cpu := cpuSeconds(t, pidOf(gcs))
	require.True(t, lab.Check(t, nil, address).Ready)
	slices.SortFunc(released, time.Time.Compare)
	b.note(fmt.Sprintf("%d waiters (%d processes, the rest through the library) and one real GCS", waiters, processes),
		"all released, the first %.1f s and the last %.1f s after the GCS was started; it used %.1f s of CPU, its start included, and stayed alive",
		released[0].Sub(start).Seconds(), released[waiters-1].Sub(start).Seconds(), cpu)
}
