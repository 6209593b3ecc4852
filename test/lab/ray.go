package lab

import (
	"net"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gcs-waiter/gcs-waiter/internal/peers"
)

// NewestRay is the newest version on conda-forge.
const NewestRay = "2.54.0"

// Ray is one installed version of Ray.
type Ray struct {
	Version, Dir string
}

// RayVersion finds an installed version.
func RayVersion(t testing.TB, version string) Ray {
	return Ray{version, Tool(t, "ray-"+version)}
}

// Port returns the port of host:port.
func Port(address string) string {
	_, port, _ := net.SplitHostPort(address)
	return port
}

// Env is what Ray's own commands need.
func (r Ray) Env() []string {
	return []string{"PATH=" + r.Dir + "/bin:/usr/bin", "HOME=/tmp", "LC_ALL=C.UTF-8", "RAY_USAGE_STATS_ENABLED=0", "RAY_DISABLE_IMPORT_WARNING=1", "PYTHONUNBUFFERED=1"}
}

// Container is like Ray's image. Its /tmp is its own, so nodes cannot take
// each other's sockets.
func (r Ray) Container(t testing.TB, env ...string) Container {
	return Container{System: true, Mounts: map[string]string{r.Dir: r.Dir, "/tmp": Dir(t)}, Env: append(r.Env(), env...)}
}

// StartGCS starts a GCS alone, which takes a tenth of a second, without waiting for it.
func (r Ray) StartGCS(t testing.TB, address string, env ...string) *Process {
	servers, _ := filepath.Glob(r.Dir + "/lib/python3.*/site-packages/ray/core/src/ray/gcs/gcs_server")
	require.NotEmpty(t, servers)
	return Start(t, env, servers[0], "--gcs_server_port="+Port(address))
}

// GCS starts a GCS alone on a free port, and returns its address once that is open.
func (r Ray) GCS(t testing.TB, env ...string) string {
	address := peers.FreeAddress(t)
	r.StartGCS(t, address, env...).AwaitPort(address)
	return address
}

var smallNode = []string{"ray", "start", "--block", "--num-cpus=0", "--object-store-memory=80000000"}

// HeadCommand starts a small head whose GCS has the port of address.
func HeadCommand(address string, args ...string) []string {
	return slices.Concat(smallNode, []string{"--head", "--node-ip-address=127.0.0.1", "--include-dashboard=false", "--port=" + Port(address)}, args)
}

// WorkerCommand starts a small worker with its own loopback IP.
func WorkerCommand(address, ip string, args ...string) []string {
	return slices.Concat(smallNode, []string{"--address=" + address, "--node-ip-address=" + ip}, args)
}

// RayStarted is what "ray start" prints once its node is up.
const RayStarted = "Ray runtime started"
