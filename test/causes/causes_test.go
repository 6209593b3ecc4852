//go:build suite

// Package causes brings about each cause of failure for real, and tests the
// binary in the surroundings of a pod.
package causes

import (
	"fmt"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"google.golang.org/grpc"
	grpchealth "google.golang.org/grpc/health"
	"google.golang.org/grpc/health/grpc_health_v1"

	"github.com/gcs-waiter/gcs-waiter/internal/peers"
	"github.com/gcs-waiter/gcs-waiter/internal/raypb"
	"github.com/gcs-waiter/gcs-waiter/internal/standin"
	"github.com/gcs-waiter/gcs-waiter/pkg/health"
	"github.com/gcs-waiter/gcs-waiter/test/lab"
)

func TestMain(m *testing.M) { lab.Main(m) }

const headName = "demo-head-svc.ml.svc.cluster.local"

// dropPackets makes a firewall drop what is sent to ip.
func dropPackets(t *testing.T, ip string) {
	lab.Shell(t, "/", "nft add table inet test; nft 'add chain inet test in { type filter hook input priority 0; }'; nft add rule inet test in ip daddr "+ip+" drop")
}

func startRedis(t *testing.T, args ...string) string {
	address := peers.FreeAddress(t)
	lab.Start(t, nil, append([]string{lab.Tool(t, "redis", "bin/redis-server"), "--port", lab.Port(address), "--bind", "127.0.0.1", "--save", ""}, args...)...).AwaitPort(address)
	return address
}

// startNginx serves one server block, with one listen directive to finish.
func startNginx(t *testing.T, server string) string {
	address, dir := peers.FreeAddress(t), lab.Dir(t)
	temporary := ""
	for _, kind := range []string{"client_body", "proxy", "fastcgi", "uwsgi", "scgi"} {
		temporary += kind + "_temp_path " + dir + ";"
	}
	conf := lab.Write(t, dir, "nginx.conf", fmt.Sprintf("user root; daemon off; master_process off; pid nginx.pid; events {} http { access_log off; %s server { listen %s %s } }", temporary, address, server))
	lab.Start(t, nil, lab.Tool(t, "nginx", "bin/nginx"), "-p", dir, "-e", "stderr", "-c", conf).AwaitPort(address)
	return address
}

func TestEveryCause(t *testing.T) {
	ray := lab.RayVersion(t, lab.NewestRay)
	head, dashboard, client, raylet := peers.FreeAddress(t), peers.FreeAddress(t), peers.FreeAddress(t), peers.FreeAddress(t)
	ray.Container(t).Start(t, lab.HeadCommand(head, "--include-dashboard=true", "--dashboard-port="+lab.Port(dashboard),
		"--ray-client-server-port="+lab.Port(client), "--node-manager-port="+lab.Port(raylet))...).Await(lab.RayStarted).AwaitPort(dashboard).AwaitPort(client)
	lab.Waiter(t, nil, head, "--min-nodes=1", "--timeout=60").Exits(0)
	lab.Until(t, "the client server's heartbeat", func() bool { return lab.Check(t, nil, head, "--component=ray_client_server").Ready })

	frozen := peers.FreeAddress(t)
	ray.StartGCS(t, frozen).AwaitPort(frozen).Signal(syscall.SIGSTOP)
	withToken := ray.GCS(t, lab.TokenEnv("hunter2")...)
	ca := lab.NewCA(t, "ours")
	good, stranger := ca.Issue(t, lab.Request{}), lab.NewCA(t, "theirs").Issue(t, lab.Request{})
	withTLS := func(request lab.Request) string { return ray.GCS(t, ca.Issue(t, request).Env()...) }
	secure := withTLS(lab.Request{})
	foreignClient := ca.Issue(t, lab.Request{})
	lab.Shell(t, string(foreignClient), "cp "+string(stranger)+"/tls.* .")

	dns, silentDNS, failingDNS := lab.StartDNS(t), lab.StartDNS(t), lab.StartDNS(t)
	silentDNS.Silent.Store(true)
	failingDNS.Failing.Store(true)
	dropPackets(t, "127.0.9.1")
	lab.Shell(t, "/", "ip route add unreachable 127.0.9.2 table local")
	lab.Shell(t, "/", "ip route add blackhole 127.0.9.3 table local")
	redis := startRedis(t)
	other, otherListener := grpc.NewServer(), peers.Listen(t, peers.AnyPort)
	grpc_health_v1.RegisterHealthServer(other, grpchealth.NewServer())
	go other.Serve(otherListener) //nolint:errcheck // It ends with the test.
	defer other.Stop()

	var plain lab.Container
	tls := good.In(plain)
	situations := []struct {
		name  string
		in    lab.Container
		args  string
		cause health.Cause
		words string
	}{
		{"no cluster here", plain, "auto", health.NoClusterRecorded, "/tmp/ray/ray_current_cluster does not exist"},
		{"another user's key", good.In(lab.Container{User: "2000:2000"}), secure, health.FileUnusable, "(RAY_TLS_SERVER_KEY) cannot be read by our UID 2000: it has owner 1000:100 and mode 0600"},
		{"head has no IP yet", dns.Pod(t), headName, health.NameNotFound, "kubectl describe pod -n ml"},
		{"another cluster domain", dns.Pod(t), "demo.ml.svc.corp.example", health.WrongClusterDomain, "the name here is demo.ml.svc.cluster.local"},
		{"DNS is blocked", silentDNS.Pod(t), headName, health.DNSUnavailable, silentDNS.IP + ":53 does not answer"},
		{"DNS fails", failingDNS.Pod(t), headName, health.DNSUnavailable, ":53 fails"},
		{"nothing listens", plain, "127.0.0.1", health.ConnectionRefused, "refused the connection (no port was given, so 6379 was assumed)"},
		{"a firewall drops", plain, "127.0.9.1:6379", health.PacketsDropped, "get no answer"},
		{"unreachable", plain, "127.0.9.2:6379", health.NoRoute, "no route to 127.0.9.2:6379"},
		{"blackhole route", plain, "127.0.9.3:6379", health.NoRoute, "no route to 127.0.9.3:6379"},
		{"a relay with nothing behind it", plain, peers.Start(t, peers.Forwards(peers.FreeAddress(t))), health.ConnectionClosed, "then closed it"},
		{"reset", plain, peers.Start(t, peers.Resets), health.ConnectionClosed, "then closed it"},
		{"nginx with no upstream", plain, startNginx(t, "; http2 on; location / { grpc_pass "+peers.FreeAddress(t)+"; }"), health.ProxyError, "502"},
		{"an answer like Envoy's", plain, peers.Envoy(t), health.ProxyError, "no healthy upstream"},
		{"frozen GCS", plain, frozen, health.NoAnswer, "does not answer"},
		{"frozen GCS, TLS", tls, frozen, health.NoAnswer, "does not answer"},
		{"Redis", plain, redis, health.RedisOnPort, "is Redis or Valkey"},
		{"Redis, TLS", tls, redis, health.RedisOnPort, "is Redis or Valkey"},
		{"Redis with a password", plain, startRedis(t, "--requirepass", "x"), health.RedisOnPort, "is Redis or Valkey"},
		{"dashboard", plain, dashboard, health.HTTPOnPort, "such as the Ray dashboard"},
		{"dashboard, TLS", tls, dashboard, health.HTTPOnPort, "such as the Ray dashboard"},
		{"Ray Client", plain, client, health.RayClientOnPort, "Ray Client server"},
		{"raylet", plain, raylet, health.OtherGRPCOnPort, "another gRPC server"},
		{"a healthy gRPC server", plain, otherListener.Addr().String(), health.OtherGRPCOnPort, "another gRPC server"},
		{"endless garbage", plain, peers.Start(t, peers.Repeats("", "\x1b[2J", 0)), health.UnknownProtocol, `\x1b[2J`},
		{"server wants TLS", plain, secure, health.TLSRequired, "wants TLS"},
		{"server has no TLS", tls, head, health.TLSNotOffered, "does not use TLS"},
		{"unknown CA", stranger.In(plain), secure, health.TLSUnknownCA, "CN=ours"},
		{"expired", tls, withTLS(lab.Request{Signing: "-days -1"}), health.TLSExpired, "expired on"},
		{"other names", tls, withTLS(lab.Request{Names: "DNS:a.test,IP:127.0.0.7"}), health.TLSNameMismatch, "not for 127.0.0.1 but for a.test, 127.0.0.7"},
		{"SHA-1", tls, withTLS(lab.Request{Signing: "-sha1"}), health.TLSCertificateRefused, "SHA-1"},
		{"client from another CA", foreignClient.In(plain), secure, health.TLSClientRefused, "from another CA, CN=theirs"},
		{"only old TLS", tls, startNginx(t, fmt.Sprintf("ssl; ssl_protocols TLSv1.1; ssl_certificate %s/tls.crt; ssl_certificate_key %[1]s/tls.key;", good)), health.TLSHandshakeFailed, "protocol version"},
		{"no token", plain, withToken, health.TokenMissing, "wants a token"},
		{"wrong token", lab.Container{Env: lab.TokenEnv("hunter1")}, withToken, health.TokenRefused, "the token from RAY_AUTH_TOKEN"},
		{"other version", plain, head + " --ray-version=2.37.0", health.VersionMismatch, "runs Ray " + ray.Version + ", not 2.37.0"},
		{"no such component", plain, head + " --component=absent", health.ComponentUnhealthy, "never sent a heartbeat"},
		{"head alone", plain, head + " --min-nodes=2", health.ClusterTooSmall, "1 of 2 nodes"},
		// A real GCS cannot be made to do these two.
		{"error status", plain, peers.GCS(t, standin.Behaviour{Status: &raypb.Status{Code: 5}}).Address(), health.GCSError, "error status 5"},
		{"huge node list", plain, peers.GCS(t, standin.Behaviour{NodeList: make([]byte, 65<<20)}).Address() + " --min-nodes=1", health.ReplyTooLarge, "64 MiB"},
	}

	unseen := health.Causes()
	expect := func(t *testing.T, verdict lab.Verdict, cause health.Cause, words string) {
		assert.Equal(t, string(cause), verdict.Cause)
		assert.Contains(t, fmt.Sprint(verdict.Statement, "\n", verdict.Hint, "\n", verdict.Error), words)
		unseen = slices.DeleteFunc(unseen, func(c health.Cause) bool { return c == cause })
		t.Logf("%s\n%s", verdict.Statement, verdict.Error)
	}
	for _, s := range situations {
		t.Run(s.name, func(t *testing.T) {
			argv := strings.Fields("/gcs-waiter check --log-format=json --attempt-timeout=2 " + s.args)
			expect(t, s.in.Start(t, argv...).Verdict(), s.cause, s.words)
		})
	}
	t.Run("no local ports left", func(t *testing.T) {
		script := `ip link set lo up; cd /proc/sys/net/ipv4; echo 40000 40001 >ip_local_port_range; echo 40000-40001 >ip_local_reserved_ports; exec "$0" check --log-format=json 127.0.0.1:1`
		expect(t, lab.Start(t, lab.SystemEnv, "unshare", "--net", "sh", "-ec", script, lab.Binary).Verdict(), health.LocalError, "could not open a connection")
	})
	assert.Empty(t, unseen, "causes with no situation")
}
