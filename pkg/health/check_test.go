package health

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/gcs-waiter/gcs-waiter/internal/peers"
	"github.com/gcs-waiter/gcs-waiter/internal/raypb"
	"github.com/gcs-waiter/gcs-waiter/internal/standin"
)

func plainConfig(t testing.TB, address string) Config {
	parsed, err := ParseAddress(address)
	require.NoError(t, err)
	return Config{Address: parsed}
}

func stepNames(result Result) string {
	var names []string
	for _, step := range result.Steps {
		names = append(names, step.Name)
	}
	return strings.Join(names, " ")
}

func TestReadyOnEitherPath(t *testing.T) {
	for _, legacy := range []bool{false, true} {
		gcs := peers.GCS(t, standin.Behaviour{Legacy: legacy, Version: "2.1.0"})
		result := Check(t.Context(), plainConfig(t, gcs.Address()))
		require.Nil(t, result.Failure)
		assert.Equal(t, "2.1.0", result.RayVersion)
		assert.Equal(t, "address dns tcp tls grpc authentication gcs", stepNames(result))
		for _, call := range gcs.TakeCalls() {
			assert.True(t, strings.HasSuffix(call.Path, "/CheckAlive"), "a plain wait asks nothing else")
			assert.Empty(t, call.Metadata.Get("ray_cluster_id"))
			assert.Empty(t, call.Metadata.Get("authorization"))
		}
	}
}

func TestPeersThatAreNotAReadyGCS(t *testing.T) {
	gcs := func(b standin.Behaviour) string { return peers.GCS(t, b).Address() }
	fails := func(code codes.Code, message string) string {
		return gcs(standin.Behaviour{Err: status.Error(code, message)})
	}
	says := func(reply string) string { return peers.Start(t, peers.Says(reply)) }
	unknownFrame := "\x00\x10\x00\x77\x00\x00\x00\x00\x00" + strings.Repeat("x", 4096)
	for name, c := range map[string]struct {
		address, step string
		cause         Cause
		words         string
	}{
		"refused":         {peers.FreeAddress(t), "tcp", ConnectionRefused, "refused the connection"},
		"closes":          {peers.Start(t, peers.Closes), "grpc", ConnectionClosed, "then closed it"},
		"resets":          {peers.Start(t, peers.Resets), "grpc", ConnectionClosed, "then closed it"},
		"silent":          {peers.Start(t, peers.Silent), "grpc", NoAnswer, "does not answer"},
		"frozen in call":  {gcs(standin.Behaviour{Frozen: true}), "gcs", NoAnswer, "does not answer"},
		"redis":           {says("-ERR unknown command 'PRI'\r\n"), "grpc", RedisOnPort, "Redis or Valkey"},
		"http/1":          {says("HTTP/1.0 400 Bad Request\r\n\r\n"), "grpc", HTTPOnPort, "400 Bad Request"},
		"http/1 gateway":  {says("HTTP/1.1 503 Service Unavailable\r\n\r\n"), "grpc", ProxyError, "503"},
		"http/2":          {peers.HTTP2(t, 404, nil), "gcs", HTTPOnPort, "404"},
		"http/2 page":     {peers.HTTP2(t, 200, map[string]string{"Content-Type": "text/html"}), "gcs", HTTPOnPort, "text/html"},
		"http/2 gateway":  {peers.HTTP2(t, 503, nil), "gcs", ProxyError, "503"},
		"envoy":           {peers.Envoy(t), "gcs", ProxyError, "no healthy upstream"},
		"mesh denies":     {peers.HTTP2(t, 200, map[string]string{"Content-Type": "application/grpc", "Server": "istio-envoy", "Grpc-Status": "7"}), "gcs", ProxyError, "PermissionDenied"},
		"other grpc":      {fails(codes.Unimplemented, ""), "gcs", OtherGRPCOnPort, "another gRPC server"},
		"ray client":      {fails(codes.Unimplemented, "Method not found!"), "gcs", RayClientOnPort, "Ray Client"},
		"grpc error":      {fails(codes.Internal, "oops"), "gcs", GCSError, "oops"},
		"status in reply": {gcs(standin.Behaviour{Status: &raypb.Status{Code: 5, Message: []byte("no store")}}), "gcs", GCSError, `status 5, message "no store"`},
		"huge reply":      {gcs(standin.Behaviour{Version: strings.Repeat("9", maxReplyBytes)}), "gcs", UnknownProtocol, "larger than max"},
		"ssh":             {says("SSH-2.0-OpenSSH_9.2\r\n"), "grpc", UnknownProtocol, "SSH-2.0"},
		"endless garbage": {peers.Start(t, peers.Repeats("", "\xfe\x1b[2J", 0)), "grpc", UnknownProtocol, `\xfe\x1b[2J`},
		"endless frames":  {peers.Start(t, peers.Repeats(peers.HTTP2Settings, unknownFrame, time.Millisecond)), "gcs", NoAnswer, "does not answer"},
		"a byte a second": {peers.Start(t, peers.Repeats("", "\x00", time.Second)), "grpc", NoAnswer, "does not answer"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			config := plainConfig(t, c.address)
			if c.cause == NoAnswer {
				config.AttemptTimeout = time.Second
			}
			result := Check(t.Context(), config)
			requireCause(t, result, c.cause, c.words)
			assert.Equal(t, c.step, result.Steps[len(result.Steps)-1].Name)
			assert.False(t, result.GCSReady)
		})
	}
}

func TestServerTextIsCutCleanedAndRedacted(t *testing.T) {
	hostile := "Bearer hunter2\nGCS is ready.\x1b[2J" + strings.Repeat("x", 5000)
	gcs := peers.GCS(t, standin.Behaviour{})
	config := configFor(t, gcs.Address(), "RAY_AUTH_MODE=token", "RAY_AUTH_TOKEN=hunter2")
	config.RayVersion = "1.2.3"
	for _, behaviour := range []standin.Behaviour{
		{Version: hostile},
		{Err: status.Error(codes.Unauthenticated, hostile)},
		{Status: &raypb.Status{Code: 1, Message: []byte(hostile)}},
	} {
		gcs.Behave(behaviour)
		result := Check(t.Context(), config)
		shown := fmt.Sprint(*result.Failure, result.RayVersion, result.Steps)
		assert.Contains(t, shown, `Bearer [token]\nGCS is ready.\x1b[2J`)
		assert.NotContains(t, shown, "hunter2")
		assert.Less(t, len(shown), 1200)
	}
}

func TestRayVersionIsCheckedOnlyWhenGiven(t *testing.T) {
	config := plainConfig(t, peers.GCS(t, standin.Behaviour{Version: "2.37.0"}).Address())
	config.RayVersion = "2.37.0"
	assert.Nil(t, Check(t.Context(), config).Failure)
	config.RayVersion = "2.54.0"
	requireCause(t, Check(t.Context(), config), VersionMismatch, "runs Ray 2.37.0, not 2.54.0")
}

func TestComponent(t *testing.T) {
	beat := func(age time.Duration) string { return fmt.Sprintf(`{"time": %d.5}`, time.Now().Add(-age).Unix()) }
	config := plainConfig(t, peers.GCS(t, standin.Behaviour{Heartbeats: map[string]string{"fresh": beat(0), "stale": beat(11 * time.Second), "odd": "{}"}}).Address())
	config.Component = "fresh"
	assert.Nil(t, Check(t.Context(), config).Failure)
	for component, words := range map[string]string{"stale": "s old", "odd": "has no time", "absent": "never sent"} {
		config.Component = component
		requireCause(t, Check(t.Context(), config), ComponentUnhealthy, words)
	}
}

// checkerWithHosts gives the name "head" one made-up IP for each real address.
func checkerWithHosts(t *testing.T, addresses ...string) *checker {
	c := newChecker(plainConfig(t, "head"))
	c.nameService = func() *nameService {
		return &nameService{lookup: func(_ context.Context, network, _ string) (ips []netip.Addr, err error) {
			if network == "ip6" {
				return nil, &net.DNSError{IsNotFound: true}
			}
			for i := range addresses {
				ips = append(ips, netip.AddrFrom4([4]byte{127, 1, 0, byte(i)}))
			}
			return ips, nil
		}}
	}
	dial := c.dial
	c.dial = func(ctx context.Context, network, address string) (net.Conn, error) {
		return dial(ctx, network, addresses[netip.MustParseAddrPort(address).Addr().As4()[3]])
	}
	return c
}

func TestEveryAddressIsTried(t *testing.T) {
	gcs := peers.GCS(t, standin.Behaviour{})
	result := checkerWithHosts(t, peers.FreeAddress(t), peers.Start(t, peers.Silent), gcs.Address()).attempt(t.Context())
	require.Nil(t, result.Failure)
	assert.Equal(t, []string{"head:6379"}, gcs.TakeCalls()[0].Metadata.Get(":authority"))
}

func TestTheAddressThatGotFurthestIsReported(t *testing.T) {
	result := checkerWithHosts(t, peers.FreeAddress(t), peers.Envoy(t), peers.FreeAddress(t)).attempt(t.Context())
	requireCause(t, result, ProxyError, "127.1.0.1:6379 answers in the GCS's place (no port was given, so 6379 was assumed)")
	assert.Equal(t, 3, result.dials)
}

func TestSecondLooksGetRare(t *testing.T) {
	var connections atomic.Int32
	c := newChecker(plainConfig(t, peers.Start(t, func(net.Conn) { connections.Add(1) })))
	for range 100 {
		requireCause(t, c.attempt(t.Context()), ConnectionClosed, "closed")
	}
	assert.EqualValues(t, 100+7, connections.Load(), "at failures 1, 2, 4, ... 64")
}

func TestHintsMentionKubectlOnlyInKubernetes(t *testing.T) {
	for _, cause := range Causes() {
		hint := cause.hint(Address{Host: "head", Port: 1}, false)
		assert.NotEmpty(t, hint)
		assert.NotContains(t, hint, "kubectl")
		assert.NotContains(t, hint+cause.hint(Address{}, true), "{")
	}
	assert.Contains(t, NameNotFound.hint(Address{Host: "head"}, true), "kubectl describe pod -l ")
	assert.Contains(t, NameNotFound.hint(Address{Host: "a.ml.svc.cluster.local"}, false), "kubectl describe pod -n ml -l ")
}

func TestWaitReturnsTheLastFailure(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	err := Wait(ctx, plainConfig(t, peers.FreeAddress(t)), func(Result) { cancel() })
	require.ErrorIs(t, err, context.Canceled)
	failure, ok := errors.AsType[*Failure](err)
	require.True(t, ok)
	assert.Equal(t, ConnectionRefused, failure.Cause)
}
