// Package peers holds loopback servers for tests: the stand-in GCS, and things
// that are not a GCS at all.
package peers

import (
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"

	"github.com/gcs-waiter/gcs-waiter/internal/standin"
)

// AnyPort asks for a free port on loopback.
const AnyPort = "127.0.0.1:0"

// Listen opens address until the test ends.
func Listen(t testing.TB, address string) net.Listener {
	listener, err := net.Listen("tcp", address)
	require.NoError(t, err)
	t.Cleanup(func() { listener.Close() })
	return listener
}

var handedOut atomic.Int32

// FreeAddress returns an address that nothing listens on. Its port is below
// the kernel's ephemeral range, so nothing takes it by chance.
func FreeAddress(t testing.TB) string {
	const first, span = 20000, 12000
	handedOut.CompareAndSwap(0, rand.Int32N(span)+1)
	for range span {
		address := (&net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: first + int(handedOut.Add(1))%span}).String()
		if listener, err := net.Listen("tcp", address); err == nil {
			listener.Close()
			return address
		}
	}
	require.FailNow(t, "no free port")
	return ""
}

// GCS starts a stand-in on a free port.
func GCS(t testing.TB, behaviour standin.Behaviour, options ...grpc.ServerOption) *standin.GCS {
	gcs := standin.Start(Listen(t, AnyPort), behaviour, options...)
	t.Cleanup(gcs.Stop)
	return gcs
}

// Handler is what a peer does with a connection, which is closed afterwards.
type Handler func(net.Conn)

// Start serves handler on a free port and returns its address.
func Start(t testing.TB, handler Handler) string {
	listener := Listen(t, AnyPort)
	go Serve(listener, handler)
	return listener.Addr().String()
}

// Serve runs handler for each connection until listener is closed.
func Serve(listener net.Listener, handler Handler) {
	for {
		conn, err := listener.Accept()
		if err != nil {
			return
		}
		go func() {
			defer conn.Close()
			handler(conn)
		}()
	}
}

// Closes ends the connection at once.
func Closes(net.Conn) {}

// Resets waits for the client to speak, and then resets the connection.
func Resets(conn net.Conn) {
	_, _ = conn.Read(make([]byte, 1))
	_ = conn.(*net.TCPConn).SetLinger(0)
}

// Silent reads and never writes.
func Silent(conn net.Conn) { _, _ = io.Copy(io.Discard, conn) }

// Says sends one reply, and then is silent.
func Says(reply string) Handler {
	return func(conn net.Conn) {
		_, _ = io.WriteString(conn, reply)
		Silent(conn)
	}
}

// Repeats sends opening once and then piece without end, with a pause between.
func Repeats(opening, piece string, pause time.Duration) Handler {
	return func(conn net.Conn) {
		_, err := io.WriteString(conn, opening)
		for ; err == nil; time.Sleep(pause) {
			_, err = io.WriteString(conn, piece)
		}
	}
}

// Forwards relays the connection to address.
func Forwards(address string) Handler {
	return func(conn net.Conn) {
		upstream, err := net.Dial("tcp", address)
		if err != nil {
			return
		}
		go func() {
			_, _ = io.Copy(upstream, conn)
			upstream.Close()
		}()
		_, _ = io.Copy(conn, upstream)
	}
}

// HTTP2 serves one fixed reply over HTTP/2 without TLS, as a mesh proxy does.
func HTTP2(t testing.TB, status int, headers map[string]string) string {
	listener := Listen(t, AnyPort)
	server := &http.Server{Protocols: new(http.Protocols), ReadHeaderTimeout: time.Minute, Handler: http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		for name, value := range headers {
			w.Header().Set(name, value)
		}
		w.WriteHeader(status)
	})}
	server.Protocols.SetUnencryptedHTTP2(true)
	go server.Serve(listener) //nolint:errcheck // It ends with the test.
	t.Cleanup(func() { server.Close() })
	return listener.Addr().String()
}

// Envoy answers as Envoy does for gRPC when it has no upstream.
func Envoy(t testing.TB) string {
	return HTTP2(t, http.StatusOK, map[string]string{
		"Content-Type": "application/grpc", "Server": "envoy", "Grpc-Status": "14", "Grpc-Message": "no healthy upstream",
	})
}

// HTTP2Settings is the frame that an HTTP/2 server opens with.
const HTTP2Settings = "\x00\x00\x00\x04\x00\x00\x00\x00\x00"
