package sidecar

import (
	"container/list"
	"context"
	"io"
	"log"
	"net"
	"net/http"
	"sync"
	"time"
)

const (
	maxConnections = 512
	maxHeaderBytes = 4 << 10
	requestTimeout = 5 * time.Second
	idleTimeout    = 30 * time.Second
	shutdownGrace  = 500 * time.Millisecond
)

// Serve answers on listener until ctx ends, and then returns nil.
func Serve(ctx context.Context, listener net.Listener, state *State) error {
	server := &http.Server{
		Handler:        routes(state),
		ReadTimeout:    requestTimeout,
		WriteTimeout:   requestTimeout,
		IdleTimeout:    idleTimeout,
		MaxHeaderBytes: maxHeaderBytes,
		ConnState:      (&crowd{places: map[net.Conn]*list.Element{}}).track,
		// Clients must not be able to write to our log.
		ErrorLog: log.New(io.Discard, "", 0),
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownGrace)
	defer cancel()
	if server.Shutdown(grace) != nil {
		server.Close()
	}
	return nil
}

func routes(state *State) http.Handler {
	const plain = "text/plain; charset=utf-8"
	reply := func(w http.ResponseWriter, status int, contentType, body string) {
		w.Header().Set("Content-Type", contentType)
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Cache-Control", "no-store")
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /livez", func(w http.ResponseWriter, _ *http.Request) {
		reply(w, http.StatusOK, plain, "ok\n")
	})
	mux.HandleFunc("GET /readyz", func(w http.ResponseWriter, _ *http.Request) {
		body, ready := state.readiness()
		status := http.StatusOK
		if !ready {
			status = http.StatusServiceUnavailable
		}
		reply(w, status, plain, body)
	})
	mux.HandleFunc("GET /metrics", func(w http.ResponseWriter, _ *http.Request) {
		reply(w, http.StatusOK, "text/plain; version=0.0.4; charset=utf-8", state.metrics())
	})
	return mux
}

// crowd bounds the open connections by closing the one that has been quiet the
// longest. Turning new ones away would let idle clients lock the kubelet out.
type crowd struct {
	mu sync.Mutex
	// order has the most recently active connection at the back.
	order  list.List
	places map[net.Conn]*list.Element
}

func (c *crowd) track(conn net.Conn, state http.ConnState) {
	c.mu.Lock()
	defer c.mu.Unlock()
	place, known := c.places[conn]
	switch {
	case state == http.StateNew:
		c.places[conn] = c.order.PushBack(conn)
		if c.order.Len() > maxConnections {
			c.drop(c.order.Front()).Close()
		}
	case known && state == http.StateClosed:
		c.drop(place)
	case known:
		c.order.MoveToBack(place)
	}
}

func (c *crowd) drop(place *list.Element) net.Conn {
	conn := c.order.Remove(place).(net.Conn)
	delete(c.places, conn)
	return conn
}
