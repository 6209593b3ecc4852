package sidecar

import (
	"context"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gcs-waiter/gcs-waiter/internal/peers"
	"github.com/gcs-waiter/gcs-waiter/pkg/health"
)

var (
	success = health.Result{Pause: 5 * time.Second, Duration: 2 * time.Millisecond}
	refused = health.Result{Duration: time.Second, Failure: &health.Failure{Cause: health.ConnectionRefused, Statement: "refused", Hint: "Look.", Detail: "detail"}}
)

func get(state *State, path string) (int, string) {
	recorder := httptest.NewRecorder()
	routes(state).ServeHTTP(recorder, httptest.NewRequest(http.MethodGet, path, nil))
	return recorder.Code, recorder.Body.String()
}

func assertReadyz(t *testing.T, state *State, status int, body string) {
	t.Helper()
	gotStatus, gotBody := get(state, "/readyz")
	assert.Equal(t, status, gotStatus)
	assert.Contains(t, gotBody, body)
	gotStatus, _ = get(state, "/livez")
	assert.Equal(t, http.StatusOK, gotStatus)
}

func TestReadinessRidesOutTwoFailures(t *testing.T) {
	state := NewState(5 * time.Second)
	assertReadyz(t, state, 503, "not ready: starting")
	assert.False(t, state.Observe(refused))
	for range 2 {
		assert.True(t, state.Observe(success))
		assert.True(t, state.Observe(refused))
		assert.True(t, state.Observe(refused))
		assertReadyz(t, state, 200, "ready\n")
	}
	assert.False(t, state.Observe(refused))
	assertReadyz(t, state, 503, "not ready: connection_refused\nrefused.\nLook.\nerror: detail\n")
}

func TestAShortfallCountsAtOnce(t *testing.T) {
	state := NewState(5 * time.Second)
	state.Observe(success)
	state.Observe(health.Result{Cluster: &health.Cluster{}, Failure: &health.Failure{Cause: health.ClusterTooSmall}})
	assertReadyz(t, state, 503, "cluster_too_small")
}

func TestASuccessGoesStale(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		state := NewState(5 * time.Second)
		state.Observe(success)
		time.Sleep(15 * time.Second)
		assertReadyz(t, state, 200, "ready")
		time.Sleep(time.Second)
		assertReadyz(t, state, 503, "not ready: stale")
		assert.Contains(t, state.metrics(), "\ngcs_waiter_up 0\n")
	})
}

func TestMetrics(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		state := NewState(time.Second)
		state.Observe(refused)
		state.Observe(success)
		_, page := get(state, "/metrics")
		for _, line := range []string{
			"up 1", "last_success_timestamp_seconds 946684800",
			`check_failures_total{cause="connection_refused"} 1`, `check_failures_total{cause="no_route"} 0`,
			`check_duration_seconds_bucket{le="0.001"} 0`, `check_duration_seconds_bucket{le="0.005"} 1`, `check_duration_seconds_bucket{le="1"} 2`,
			`check_duration_seconds_bucket{le="+Inf"} 2`, "check_duration_seconds_sum 1.002", "check_duration_seconds_count 2",
		} {
			assert.Contains(t, page, "\ngcs_waiter_"+line+"\n")
		}
	})
}

func TestIdleClientsCannotLockAProbeOut(t *testing.T) {
	listener := peers.Listen(t, peers.AnyPort)
	ctx, stop := context.WithCancel(t.Context())
	done := make(chan error)
	go func() { done <- Serve(ctx, listener, NewState(time.Second)) }()

	var idlers []net.Conn
	for range maxConnections + 20 {
		conn, err := net.Dial("tcp", listener.Addr().String())
		require.NoError(t, err)
		defer conn.Close()
		idlers = append(idlers, conn)
	}
	response, err := http.Get("http://" + listener.Addr().String() + "/livez")
	require.NoError(t, err)
	response.Body.Close()
	assert.Equal(t, http.StatusOK, response.StatusCode)

	// Sooner than requestTimeout would close it.
	require.NoError(t, idlers[0].SetDeadline(time.Now().Add(time.Second)))
	_, err = idlers[0].Read(make([]byte, 1))
	require.ErrorIs(t, err, io.EOF, "the oldest made room")

	stop()
	assert.NoError(t, <-done)
}
