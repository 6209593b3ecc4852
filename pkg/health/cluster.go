package health

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"google.golang.org/grpc"

	"github.com/gcs-waiter/gcs-waiter/internal/amount"
	"github.com/gcs-waiter/gcs-waiter/internal/raypb"
	"github.com/gcs-waiter/gcs-waiter/internal/text"
)

// Cluster is the size of a cluster. Dead and draining nodes are left out.
type Cluster struct {
	Nodes int
	// Resources holds the nodes' totals. A node's own resource, such as
	// node:10.0.0.1, is there only if the Config asks for it.
	Resources map[string]float64
	// Progress compares the size with the Config: "3 of 4 nodes, 12 of 16 GPU".
	Progress string
}

func (c *checker) askSize(ctx context.Context, v *visit, gcs *client) {
	tally := &nodeTally{wanted: c.config.MinResources}
	failed := gcs.call(ctx, raypb.GetAllNodeInfo, nil, nil, grpc.ForceCodecV2(tally), grpc.MaxCallRecvMsgSize(maxNodeListBytes))
	v.replyBytes = tally.bytes
	if failed != nil && failed.tooLarge {
		v.replyBytes = maxNodeListBytes
		v.fail("cluster", failf(ReplyTooLarge, failed, "the GCS's list of nodes is larger than our limit of %d MiB", maxNodeListBytes>>20))
		return
	}
	if failed != nil {
		v.fail("cluster", explainCall(ctx, v.endpoint, c.token, failed))
		return
	}
	if failure := c.explainStatus(v, &tally.status); failure != nil {
		v.fail("cluster", failure)
		return
	}

	v.Cluster = &Cluster{Nodes: tally.nodes, Resources: map[string]float64{}}
	for name, total := range tally.resources {
		if _, wanted := c.config.MinResources[name]; !wanted {
			name = c.serverText([]byte(name))
		}
		v.Cluster.Resources[name] = roundLikeRay(total)
	}
	if v.Cluster.compare(c.config) {
		v.pass("cluster", v.Cluster.Progress)
	} else {
		v.fail("cluster", v.Cluster.explainShortfall(c.config))
	}
}

// roundLikeRay keeps Ray's four decimals, so that ten times 0.1 CPU is 1.
func roundLikeRay(total float64) float64 {
	whole, fraction := math.Modf(total)
	if whole > 1e9 {
		return whole + math.Round(fraction)
	}
	return math.Round(total*1e4) / 1e4
}

// compare fills in Progress and tells whether the cluster is big enough.
func (c *Cluster) compare(config Config) bool {
	enough := c.Nodes >= config.MinNodes
	var parts []string
	if config.MinNodes > 0 {
		parts = append(parts, fmt.Sprintf("%d of %d nodes", c.Nodes, config.MinNodes))
	}
	for _, name := range slices.Sorted(maps.Keys(config.MinResources)) {
		have, want := c.Resources[name], config.MinResources[name]
		enough = enough && have >= want
		parts = append(parts, fmt.Sprintf("%s of %s %s", amount.Format(name, have), amount.Format(name, want), name))
	}
	c.Progress = text.Line(strings.Join(parts, ", "), maxStatement)
	return enough
}

func (c *Cluster) explainShortfall(config Config) *Failure {
	var hint string
	has := []string{fmt.Sprintf("nodes=%d", c.Nodes)}
	for _, name := range slices.Sorted(maps.Keys(c.Resources)) {
		has = append(has, name+"="+amount.Format(name, c.Resources[name]))
		for wanted := range config.MinResources {
			if _, exists := c.Resources[wanted]; !exists && strings.EqualFold(wanted, name) {
				hint = text.Line(fmt.Sprintf("Resource names are case-sensitive: the cluster has %s, not %s.", name, wanted), maxStatement)
			}
		}
	}
	failure := failf(ClusterTooSmall, fmt.Errorf("the cluster has %s", text.List(has, 16)), "the cluster is too small: %s", c.Progress)
	failure.Hint = hint
	return failure
}
