package standin

import (
	"fmt"
	"maps"
	"math"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/gcs-waiter/gcs-waiter/internal/raypb"
)

// Nodes is a number of like nodes.
type Nodes struct {
	Count          int
	Dead, Draining bool
	Resources      map[string]float64
}

// NodeList encodes a reply to GetAllNodeInfo. Its records have the size of
// Ray's, and the IDs, paths and labels that gcs-waiter has to skip.
func NodeList(kinds ...Nodes) []byte {
	reply := appendBytes(nil, 1, nil)
	total := 0
	for _, kind := range kinds {
		for range kind.Count {
			total++
			reply = appendBytes(reply, 2, kind.record(total))
		}
	}
	return appendNumber(reply, 3, uint64(total))
}

func (n Nodes) record(index int) []byte {
	const session = "/tmp/ray/session_2026-01-01_00-00-00_000000_1/sockets/"
	ip := fmt.Sprintf("10.%d.%d.%d", index>>16, index>>8&255, index&255)
	record := appendBytes(nil, 1, fmt.Appendf(nil, "%028d", index))
	record = appendBytes(record, 2, []byte(ip))
	record = appendBytes(record, 3, []byte(session+"raylet"))
	record = appendBytes(record, 4, []byte(session+"plasma_store"))
	record = appendNumber(record, 5, 41234)
	if n.Dead {
		record = appendNumber(record, 7, raypb.StateDead)
	}
	record = appendBytes(record, 8, fmt.Appendf(nil, "raycluster-gpu-group-worker-%05d", index))

	resources := map[string]float64{"CPU": 8, "memory": 32 << 30, "object_store_memory": 8 << 30, "node:" + ip: 1}
	maps.Copy(resources, n.Resources)
	for name, amount := range resources {
		entry := protowire.AppendTag(appendBytes(nil, 1, []byte(name)), 2, protowire.Fixed64Type)
		record = appendBytes(record, 11, protowire.AppendFixed64(entry, math.Float64bits(amount)))
	}
	record = appendNumber(record, 23, 1767225600000)
	record = appendBytes(record, 26, appendBytes(appendBytes(nil, 1, []byte("ray.io/node-id")), 2, fmt.Appendf(nil, "%056d", index)))
	if n.Draining {
		record = appendBytes(record, 28, appendNumber(nil, 1, raypb.ActivityDraining))
	}
	return record
}

func appendBytes(b []byte, field protowire.Number, value []byte) []byte {
	return protowire.AppendBytes(protowire.AppendTag(b, field, protowire.BytesType), value)
}

func appendNumber(b []byte, field protowire.Number, value uint64) []byte {
	return protowire.AppendVarint(protowire.AppendTag(b, field, protowire.VarintType), value)
}
