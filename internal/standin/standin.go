// Package standin imitates a Ray GCS, for quick tests and the demo. It is not
// part of the gcs-waiter binary, and proves nothing about real Ray.
package standin

import (
	"net"
	"sync"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/gcs-waiter/gcs-waiter/internal/raypb"
)

// Version is the Ray version that the stand-in gives unless told otherwise.
const Version = "0.0.0+stand-in"

// Behaviour says how the stand-in answers. The zero value is a healthy GCS.
type Behaviour struct {
	Version string
	// Legacy serves CheckAlive only where Ray 1.13 and 2.0 do.
	Legacy bool
	Token  string
	// Status is put inside every reply. Err fails every call instead.
	Status *raypb.Status
	Err    error
	// Frozen never answers a call.
	Frozen bool
	// NodeList is the encoded reply to GetAllNodeInfo; see [NodeList].
	NodeList   []byte
	Heartbeats map[string]string
}

// Call is a call that the stand-in received.
type Call struct {
	Path     string
	Metadata metadata.MD
}

// GCS is a running stand-in.
type GCS struct {
	server   *grpc.Server
	listener net.Listener

	mu        sync.Mutex
	behaviour Behaviour
	calls     []Call
}

// Start serves on listener until Stop is called.
func Start(listener net.Listener, behaviour Behaviour, options ...grpc.ServerOption) *GCS {
	g := &GCS{listener: listener, behaviour: behaviour}
	g.server = grpc.NewServer(append(options, grpc.UnknownServiceHandler(g.handle))...)
	go g.server.Serve(listener) //nolint:errcheck // It ends with Stop.
	return g
}

// Address returns host:port.
func (g *GCS) Address() string { return g.listener.Addr().String() }

// Stop closes the port and every connection.
func (g *GCS) Stop() {
	g.server.Stop()
	g.listener.Close() // Serve may not have begun
}

// Behave changes how later calls are answered.
func (g *GCS) Behave(behaviour Behaviour) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.behaviour = behaviour
}

// TakeCalls returns the calls since it was last called.
func (g *GCS) TakeCalls() []Call {
	g.mu.Lock()
	defer g.mu.Unlock()
	calls := g.calls
	g.calls = nil
	return calls
}

func (g *GCS) handle(_ any, stream grpc.ServerStream) error {
	path, _ := grpc.MethodFromServerStream(stream)
	md, _ := metadata.FromIncomingContext(stream.Context())
	g.mu.Lock()
	b := g.behaviour
	g.calls = append(g.calls, Call{path, md})
	g.mu.Unlock()

	request := &raypb.KVGetRequest{} // the other requests are empty
	if err := stream.RecvMsg(request); err != nil {
		return err
	}
	switch given := md.Get("authorization"); {
	case b.Frozen:
		<-stream.Context().Done()
		return stream.Context().Err()
	case b.Err != nil:
		return b.Err
	case b.Token != "" && (len(given) != 1 || given[0] != "Bearer "+b.Token):
		return status.Error(codes.Unauthenticated, "InvalidAuthToken")
	}
	reply := b.reply(path, request)
	if reply == nil {
		return status.Error(codes.Unimplemented, "")
	}
	return stream.SendMsg(reply)
}

func (b Behaviour) reply(path string, request *raypb.KVGetRequest) proto.Message {
	switch {
	case path == raypb.CheckAlive && !b.Legacy, path == raypb.LegacyCheckAlive && b.Legacy:
		if b.Version == "" {
			b.Version = Version
		}
		return &raypb.CheckAliveReply{Status: b.Status, RayVersion: []byte(b.Version)}
	case path == raypb.GetAllNodeInfo:
		reply := &raypb.Empty{}
		reply.ProtoReflect().SetUnknown(b.NodeList)
		return reply
	case path == raypb.InternalKVGet:
		if value, ok := b.Heartbeats[string(request.GetKey())]; ok && string(request.GetNamespace()) == "healthcheck" {
			return &raypb.KVGetReply{Value: []byte(value)}
		}
		return &raypb.KVGetReply{Status: &raypb.Status{Code: raypb.StatusNotFound}}
	}
	return nil
}
