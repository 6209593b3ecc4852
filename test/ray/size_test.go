//go:build suite

package ray

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gcs-waiter/gcs-waiter/internal/peers"
	"github.com/gcs-waiter/gcs-waiter/test/lab"
)

// python runs statements in a driver on the head.
func python(t *testing.T, head lab.Container, address, statements string) string {
	return head.Start(t, "python", "-c", fmt.Sprintf("import json, ray\nray.init(address=%q, _node_ip_address='127.0.0.1')\n%s", address, statements)).Exits(0)
}

func TestWorkersJoinAndDie(t *testing.T) {
	onEveryVersion(t, func(t *testing.T, ray lab.Ray) {
		address, head := peers.FreeAddress(t), ray.Container(t)
		waiter := lab.Waiter(t, nil, address, "--min-nodes=3", "--min-resource=GPU=6", "--min-resource=accelerator_type:H100=1", "--verbose")
		head.Start(t, lab.HeadCommand(address)...).Await(lab.RayStarted)
		waiter.Await("1 of 3 nodes, 0 of 6 GPU, 0 of 1 accelerator_type:H100")
		first := ray.Container(t).Start(t, lab.WorkerCommand(address, "127.0.0.2", "--num-gpus=2", `--resources={"accelerator_type:H100": 1, "licence": 3}`)...)
		waiter.Await("2 of 3 nodes, 2 of 6 GPU, 1 of 1 accelerator_type:H100")
		ray.Container(t).Start(t, lab.WorkerCommand(address, "127.0.0.3", "--num-gpus=4", `--resources={"licence": 4}`)...).Await(lab.RayStarted)
		assert.Contains(t, waiter.Exits(0), "Cluster is ready: 3 of 3 nodes, 6 of 6 GPU, 1 of 1 accelerator_type:H100.\n")

		assertSameTotals := func(nodes int) {
			_, printed, _ := strings.Cut(python(t, head, address, "print('totals', json.dumps(ray.cluster_resources()))"), "totals ")
			var totals map[string]float64
			require.NoError(t, json.NewDecoder(strings.NewReader(printed)).Decode(&totals))
			args := []string{address}
			for name, total := range totals {
				args = append(args, fmt.Sprintf("--min-resource=%s=%f", name, total))
			}
			verdict := lab.Check(t, nil, args...)
			assert.True(t, verdict.Ready)
			assert.Equal(t, totals, verdict.Resources)
			assert.Equal(t, nodes, verdict.Nodes)
		}
		assertSameTotals(3)

		first.Kill()
		lab.Until(t, "the killed node to stop counting", func() bool { return !lab.Check(t, nil, address, "--min-nodes=3").Ready })
		assert.Contains(t, lab.Check(t, nil, address, "--min-resource=GPU=6").Statement, "4 of 6 GPU")
		assertSameTotals(2)
	})
}

func TestADrainingNodeDoesNotCount(t *testing.T) {
	for _, version := range []string{"2.37.0", lab.NewestRay} {
		t.Run(version, func(t *testing.T) {
			ray, address := lab.RayVersion(t, version), peers.FreeAddress(t)
			head := ray.Container(t)
			head.Start(t, lab.HeadCommand(address)...).Await(lab.RayStarted)
			ray.Container(t).Start(t, lab.WorkerCommand(address, "127.0.0.2", "--num-gpus=2")...).Await(lab.RayStarted)
			lab.Waiter(t, nil, address, "--min-resource=GPU=2", "--timeout=60").Exits(0)

			// A placement group keeps the node busy, so that it stays alive while it drains.
			python(t, head, address, fmt.Sprintf(`
assert ray.util.placement_group([{"GPU": 1}], name="busy", lifetime="detached").wait(60)
node = next(n["NodeID"] for n in ray.nodes() if "GPU" in n["Resources"])
preemption = 2
assert ray._raylet.GcsClient(address=%q).drain_node(node, preemption, "test", 2**62)[0]`, address))
			lab.Until(t, "the draining node to stop counting", func() bool { return lab.Check(t, nil, address, "--min-nodes=1").Nodes == 1 })
			python(t, head, address, "assert [n['Alive'] for n in ray.nodes()] == [True, True]")
		})
	}
}
