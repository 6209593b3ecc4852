//go:build suite

// Package ray tests the binary against real Ray, from the oldest version to the newest.
package ray

import (
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/gcs-waiter/gcs-waiter/internal/peers"
	"github.com/gcs-waiter/gcs-waiter/test/lab"
)

func TestMain(m *testing.M) { lab.Main(m) }

func onEveryVersion(t *testing.T, test func(*testing.T, lab.Ray)) {
	for _, version := range []string{"1.13.0", "2.0.0", "2.37.0", lab.NewestRay} {
		t.Run(version, func(t *testing.T) { test(t, lab.RayVersion(t, version)) })
	}
}

func TestHeadStartedLate(t *testing.T) {
	onEveryVersion(t, func(t *testing.T, ray lab.Ray) {
		address := peers.FreeAddress(t)
		// As in KubeRay's Ray container, there are no arguments.
		waiter := lab.Waiter(t, []string{"FQ_RAY_IP=127.0.0.1", "RAY_PORT=" + lab.Port(address)}).Await("Waiting")
		container := ray.Container(t)
		container.Mounts["/gcs-waiter"] = lab.Binary
		worker := container.Start(t, slices.Concat([]string{"/gcs-waiter", address, "--"}, lab.WorkerCommand(address, "127.0.0.2"))...).Await("Waiting")

		ray.Container(t).Start(t, lab.HeadCommand(address)...)
		assert.Regexp(t, `\A(\d+ seconds elapsed: Waiting for GCS to be ready\.\n)+GCS is ready\.\n\z`, waiter.Exits(0))
		worker.Await(lab.RayStarted)
		lab.Waiter(t, nil, address, "--min-nodes=2", "--timeout=60").Exits(0)

		// Now the head is already up.
		assert.Equal(t, "GCS is ready.\n", lab.Waiter(t, nil, address, "--ray-version", ray.Version, "--timeout=30").Exits(0))
	})
}

func TestGCSKilledAgainAndAgain(t *testing.T) {
	onEveryVersion(t, func(t *testing.T, ray lab.Ray) {
		t.Parallel()
		address := peers.FreeAddress(t)
		waiter := lab.Waiter(t, nil, address, "--threshold=2").Await("Waiting")
		// The waiter is held while each GCS starts, so that none of them can answer it.
		for kills := 0; kills < 3 || !strings.Contains(waiter.Output(), "Still waiting"); kills++ {
			waiter.Signal(syscall.SIGSTOP)
			gcs := ray.StartGCS(t, address).AwaitPort(address)
			gcs.Signal(syscall.SIGSTOP)
			waiter.Signal(syscall.SIGCONT)
			time.Sleep(500 * time.Millisecond)
			gcs.Kill()
			time.Sleep(700 * time.Millisecond)
		}
		ray.StartGCS(t, address)
		output := waiter.Exits(0)
		assert.Regexp(t, `(?s)Waiting for GCS.*refused the connection.*Still waiting`, output)
		assert.Contains(t, output, "accepted the connection and then closed it")
		assert.True(t, strings.HasSuffix(output, "\nGCS is ready. Any error messages above can be safely ignored.\n"), output)
	})
}

func TestFrozenGCS(t *testing.T) {
	onEveryVersion(t, func(t *testing.T, ray lab.Ray) {
		t.Parallel()
		address := peers.FreeAddress(t)
		gcs := ray.StartGCS(t, address)
		lab.Waiter(t, nil, address, "--timeout=60").Exits(0)
		gcs.Signal(syscall.SIGSTOP)
		waiter := lab.Waiter(t, nil, address, "--threshold=0", "--attempt-timeout=1").Await("accepted the connection but does not answer")
		gcs.Signal(syscall.SIGCONT)
		waiter.Exits(0)
	})
}
