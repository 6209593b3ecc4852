// Package raypb holds the messages, paths and constants of Ray's GCS protocol.
package raypb

// The gRPC paths that gcs-waiter calls.
const (
	CheckAlive = "/ray.rpc.NodeInfoGcsService/CheckAlive"
	// LegacyCheckAlive is where Ray 1.13 and 2.0 serve CheckAlive.
	LegacyCheckAlive = "/ray.rpc.HeartbeatInfoGcsService/CheckAlive"
	GetAllNodeInfo   = "/ray.rpc.NodeInfoGcsService/GetAllNodeInfo"
	InternalKVGet    = "/ray.rpc.InternalKVGcsService/InternalKVGet"
)

// Values of Status.code, Node.state and Snapshot.activity.
const (
	StatusOK         = 0
	StatusNotFound   = 17
	StateAlive       = 0
	StateDead        = 1
	ActivityDraining = 3
)
