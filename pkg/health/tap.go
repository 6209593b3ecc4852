package health

import (
	"bytes"
	"errors"
	"net"
	"slices"
	"sync"
	"time"
)

const greetingBytes = 256

// tap remembers how a peer began and ended a connection. That tells what the
// peer is, at no cost to it.
type tap struct {
	net.Conn
	mu     sync.Mutex
	record greeting
}

// greeting is the first bytes that a peer sent.
type greeting struct {
	bytes []byte
	at    time.Time
	// err is how the peer ended the connection, if it did.
	err error
}

func (t *tap) Read(p []byte) (int, error) {
	n, err := t.Conn.Read(p)
	t.note(p[:n], err)
	return n, err
}

func (t *tap) Write(p []byte) (int, error) {
	n, err := t.Conn.Write(p)
	t.note(nil, err)
	return n, err
}

func (t *tap) note(read []byte, err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if len(t.record.bytes) == 0 {
		t.record.at = time.Now()
	}
	t.record.bytes = append(t.record.bytes, read[:min(len(read), greetingBytes-len(t.record.bytes))]...)
	if t.record.err == nil && !errors.Is(err, net.ErrClosed) {
		t.record.err = err
	}
}

func (t *tap) heard() greeting {
	t.mu.Lock()
	defer t.mu.Unlock()
	record := t.record
	record.bytes = slices.Clone(record.bytes)
	return record
}

type protocol int

const (
	silence protocol = iota
	http2
	tlsRecord
	http1
	redis
	unknown
)

func (g greeting) protocol() protocol {
	const settingsFrame, goAwayFrame, frameHeaderBytes = 4, 7, 9
	b := g.bytes
	startsWith := func(prefixes ...string) bool {
		return slices.ContainsFunc(prefixes, func(prefix string) bool { return bytes.HasPrefix(b, []byte(prefix)) })
	}
	switch {
	case len(b) == 0 || (b[0] == 0 && len(b) < frameHeaderBytes):
		return silence
	case b[0] == 0 && (b[3] == settingsFrame || b[3] == goAwayFrame):
		return http2
	case startsWith("\x16\x03", "\x15\x03"):
		return tlsRecord
	case startsWith("HTTP/", "<!DOCTYPE", "<!doctype", "<html"):
		return http1
	case startsWith("-ERR", "-NOAUTH", "-DENIED", "-LOADING"):
		return redis
	}
	return unknown
}

func (g greeting) firstLine() string {
	line, _, _ := bytes.Cut(g.bytes, []byte("\n"))
	return string(bytes.TrimSuffix(line, []byte("\r")))
}
