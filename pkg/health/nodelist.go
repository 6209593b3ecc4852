package health

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"google.golang.org/grpc/mem"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"

	"github.com/gcs-waiter/gcs-waiter/internal/raypb"
)

// maxResourceNames bounds the resources that are counted without being asked for.
const maxResourceNames = 1000

// nodeTally is the gRPC codec for GetAllNodeInfo. It adds the live nodes up one
// at a time, so a reply of many megabytes is never copied or held decoded.
type nodeTally struct {
	wanted map[string]float64

	status    raypb.Status
	nodes     int
	resources map[string]float64
	bytes     int
}

func (*nodeTally) Name() string { return "proto" }

// Marshal sends an empty request, as Ray's filter fields differ by version.
func (*nodeTally) Marshal(any) (mem.BufferSlice, error) { return nil, nil }

func (t *nodeTally) Unmarshal(data mem.BufferSlice, _ any) error {
	const statusField, nodesField = 1, 2
	t.bytes, t.resources = data.Len(), map[string]float64{}
	reader := data.Reader()
	defer reader.Close()

	decoder := proto.UnmarshalOptions{DiscardUnknown: true}
	var node raypb.Node
	var value []byte
	for reader.Remaining() > 0 {
		field, err := readField(reader, &value)
		switch {
		case err != nil:
		case field == statusField:
			err = decoder.Unmarshal(value, &t.status)
		case field == nodesField:
			if err = decoder.Unmarshal(value, &node); err == nil {
				t.add(&node)
			}
		}
		if err != nil {
			return fmt.Errorf("malformed list of nodes: %w", err)
		}
	}
	return nil
}

// readField reads one top-level field into value. It skips a field that is a
// number, and returns 0 for it.
func readField(reader *mem.Reader, value *[]byte) (protowire.Number, error) {
	tag, err := binary.ReadUvarint(reader)
	if err != nil {
		return 0, err
	}
	field, wireType := protowire.DecodeTag(tag)
	var length uint64
	switch wireType {
	case protowire.VarintType:
		_, err = binary.ReadUvarint(reader)
		return 0, err
	case protowire.Fixed32Type:
		field, length = 0, 4
	case protowire.Fixed64Type:
		field, length = 0, 8
	case protowire.BytesType:
		length, err = binary.ReadUvarint(reader)
	default:
		err = errors.New("unknown wire type")
	}
	if err != nil {
		return 0, err
	}
	if length > maxNodeListBytes || int(length) > reader.Remaining() {
		return 0, io.ErrUnexpectedEOF
	}
	*value = slices.Grow((*value)[:0], int(length))[:length]
	_, err = io.ReadFull(reader, *value)
	return field, err
}

func (t *nodeTally) add(node *raypb.Node) {
	if node.GetState() != raypb.StateAlive || node.GetSnapshot().GetActivity() == raypb.ActivityDraining {
		return
	}
	t.nodes++
	for _, resource := range node.GetResources() {
		name, amount := string(resource.GetName()), resource.GetAmount()
		_, wanted := t.wanted[name]
		_, counted := t.resources[name]
		// Every node has a resource node:IP of its own, which would swamp the rest.
		worthShowing := !strings.HasPrefix(name, "node:") && len(t.resources) < maxResourceNames
		if (wanted || counted || worthShowing) && amount > 0 && amount < math.MaxInt64 {
			t.resources[name] += amount
		}
	}
}
