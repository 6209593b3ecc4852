package health

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/mem"

	"github.com/gcs-waiter/gcs-waiter/internal/peers"
	"github.com/gcs-waiter/gcs-waiter/internal/standin"
)

type resources = map[string]float64

func checkSize(t *testing.T, list []byte, nodes int, wanted resources) Result {
	config := plainConfig(t, peers.GCS(t, standin.Behaviour{NodeList: list}).Address())
	config.MinNodes, config.MinResources, config.AttemptTimeout = nodes, wanted, 60*DefaultAttemptTimeout
	return Check(t.Context(), config)
}

func TestOnlyLiveNodesCount(t *testing.T) {
	gpus := resources{"GPU": 4}
	list := standin.NodeList(standin.Nodes{Count: 3, Resources: gpus}, standin.Nodes{Count: 2, Dead: true, Resources: gpus}, standin.Nodes{Count: 1, Draining: true, Resources: gpus})

	short := checkSize(t, list, 4, resources{"GPU": 16})
	requireCause(t, short, ClusterTooSmall, "3 of 4 nodes, 12 of 16 GPU")
	assert.Equal(t, "the cluster has nodes=3, CPU=24, GPU=12, memory=96Gi, object_store_memory=24Gi", short.Failure.Detail)
	assert.True(t, short.GCSReady)

	requireCause(t, checkSize(t, list, 3, resources{"GPU": 13}), ClusterTooSmall, "12 of 13 GPU")
	requireCause(t, checkSize(t, list, 4, resources{"GPU": 12}), ClusterTooSmall, "3 of 4 nodes")
	assert.Nil(t, checkSize(t, list, 3, resources{"GPU": 12, "node:10.0.0.1": 1}).Failure)
	assert.Nil(t, checkSize(t, list, 1, resources{"memory": 64 << 30}).Failure)
	assert.Contains(t, checkSize(t, list, 0, resources{"gpu": 1}).Failure.Hint, "the cluster has GPU, not gpu")
}

func TestFractionsAddUp(t *testing.T) {
	assert.Nil(t, checkSize(t, standin.NodeList(standin.Nodes{Count: 10, Resources: resources{"x": 0.1}}), 0, resources{"x": 1}).Failure)
}

func TestOddResourcesFromTheServer(t *testing.T) {
	list := standin.NodeList(standin.Nodes{Count: 1, Resources: resources{"nan": math.NaN(), "inf": math.Inf(1), "a\n\xff": 1}})
	result := checkSize(t, list, 0, resources{"nan": 1, "inf": 1})
	requireCause(t, result, ClusterTooSmall, "0 of 1 inf, 0 of 1 nan")
	assert.Contains(t, result.Cluster.Resources, `a\n\xff`)
}

func TestLargeClusters(t *testing.T) {
	for _, live := range []int{2000, 20000} {
		gpus := resources{"GPU": 8}
		list := standin.NodeList(standin.Nodes{Count: live, Resources: gpus}, standin.Nodes{Count: live, Dead: true, Resources: gpus})
		require.InDelta(t, 430, len(list)/(2*live), 130, "records have the size of Ray's")
		result := checkSize(t, list, live, resources{"GPU": float64(8 * live)})
		require.Nil(t, result.Failure)
		assert.Equal(t, fmt.Sprintf("%d of %[1]d nodes, %d of %[2]d GPU", live, 8*live), result.Cluster.Progress)
	}
}

func TestNodeListPastTheLimit(t *testing.T) {
	requireCause(t, checkSize(t, make([]byte, maxNodeListBytes+1), 1, nil), ReplyTooLarge, "limit of 64 MiB")
}

func TestBadNodeListsSatisfyNothing(t *testing.T) {
	list := standin.NodeList(standin.Nodes{Count: 3})
	requireCause(t, checkSize(t, list[:len(list)-50], 1, nil), GCSError, "malformed list of nodes")
	requireCause(t, checkSize(t, append(list, "\x0a\x02\x08\x05"...), 1, nil), GCSError, "status 5")
}

func TestTallyMatchesARandomCluster(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 200 {
		var kinds []standin.Nodes
		nodes, gpus := 0, 0.0
		for range random.IntN(6) {
			kind := standin.Nodes{Count: random.IntN(4), Dead: random.IntN(3) == 0, Draining: random.IntN(3) == 0, Resources: resources{"GPU": float64(random.IntN(9))}}
			if kinds = append(kinds, kind); !kind.Dead && !kind.Draining {
				nodes, gpus = nodes+kind.Count, gpus+float64(kind.Count)*kind.Resources["GPU"]
			}
		}
		// The reply arrives in pieces that end anywhere.
		list := standin.NodeList(kinds...)
		cut, tally := random.IntN(len(list)), &nodeTally{}
		require.NoError(t, tally.Unmarshal(mem.BufferSlice{mem.SliceBuffer(list[:cut]), mem.SliceBuffer(list[cut:])}, nil))
		require.Equal(t, nodes, tally.nodes)
		require.InDelta(t, gpus, tally.resources["GPU"], 0)
	}
}

func FuzzNodeTally(f *testing.F) {
	f.Add(standin.NodeList(standin.Nodes{Count: 1}, standin.Nodes{Count: 1, Draining: true}))
	f.Fuzz(func(t *testing.T, list []byte) {
		tally := &nodeTally{}
		if tally.Unmarshal(mem.BufferSlice{mem.SliceBuffer(list)}, nil) != nil {
			return
		}
		require.LessOrEqual(t, tally.nodes, len(list)/2)
		for _, total := range tally.resources {
			require.True(t, total > 0 && !math.IsInf(total, 0))
		}
	})
}
