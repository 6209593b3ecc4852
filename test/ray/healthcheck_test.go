//go:build suite

package ray

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/gcs-waiter/gcs-waiter/internal/peers"
	"github.com/gcs-waiter/gcs-waiter/test/lab"
)

func TestCheckExitsLikeRayHealthCheck(t *testing.T) {
	onEveryVersion(t, func(t *testing.T, ray lab.Ray) {
		address, head := peers.FreeAddress(t), ray.Container(t)
		head.Mounts["/gcs-waiter"] = lab.Binary
		head.Start(t, lab.HeadCommand(address)...).Await(lab.RayStarted)
		python(t, head, address, `
import time
from ray.experimental.internal_kv import _internal_kv_put as put
for name, age in ("fresh", -3600), ("stale", 11):
    put(name, json.dumps({"time": time.time() - age}), namespace=b"healthcheck")`)

		// Each of these two flags exists only in some versions.
		common := []string{"--skip-version-check"}
		noAddress := [2]int{0, 0}
		if ray.Version == "1.13.0" || ray.Version == "2.0.0" {
			common = []string{"--redis_password=unused"}
			noAddress = [2]int{0, 1} // a documented difference: "ray start --block" records nothing
		}
		for _, c := range []struct {
			args []string
			// codes holds theirs, then ours.
			codes [2]int
		}{
			{[]string{"--address", address}, [2]int{0, 0}},
			{nil, noAddress},
			{[]string{"--address", address, "--component", "fresh"}, [2]int{0, 0}},
			{[]string{"--address", address, "--component", "stale"}, [2]int{1, 1}},
			{[]string{"--address", address, "--component", "absent"}, [2]int{1, 1}},
			{[]string{"--no-such-flag"}, [2]int{2, 2}},
		} {
			theirs := head.Start(t, slices.Concat([]string{"ray", "health-check"}, common, c.args)...)
			ours := head.Start(t, slices.Concat([]string{"/gcs-waiter", "check"}, common, c.args)...)
			exited := [2]int{theirs.Wait(), ours.Wait()}
			assert.Equal(t, c.codes, exited, c.args)
		}
	})
}

func TestCheckFailsWhereRayHealthCheckDoes(t *testing.T) {
	ray := lab.RayVersion(t, lab.NewestRay)
	cases := []struct {
		address string
		ours    int
	}{
		{peers.FreeAddress(t), 1},
		{ray.GCS(t, lab.TokenEnv("hunter2")...), 1},
		{"auto", 1},
		{"localhost:70000", 2}, // a documented difference
	}
	var theirs []*lab.Process
	for _, c := range cases {
		theirs = append(theirs, ray.Container(t).Start(t, "ray", "health-check", "--skip-version-check", "--address", c.address))
		lab.Container{}.Start(t, "/gcs-waiter", "check", "--skip-version-check", "--address", c.address).Exits(c.ours)
	}
	for _, process := range theirs {
		process.Exits(1)
	}
}
