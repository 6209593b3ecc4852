package lab

import (
	"fmt"
	"net"
	"net/netip"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/net/dns/dnsmessage"
)

// DNS is a name server on port 53 of a loopback address of its own.
type DNS struct {
	IP      string
	Queries atomic.Int64
	// Silent drops every query, DropsAAAA some, and Failing answers SERVFAIL.
	Silent, DropsAAAA, Failing atomic.Bool

	records sync.Map
}

var nameServers atomic.Int32

// StartDNS starts a server that knows no names.
func StartDNS(t testing.TB) *DNS {
	n := nameServers.Add(1)
	d := &DNS{IP: fmt.Sprintf("127.53.%d.%d", n/250, n%250+1)}
	conn, err := net.ListenPacket("udp", d.IP+":53")
	require.NoError(t, err)
	t.Cleanup(func() { conn.Close() })
	go func() {
		for packet := make([]byte, 1500); ; {
			n, client, err := conn.ReadFrom(packet)
			if err != nil {
				return
			}
			if reply := d.answer(packet[:n]); reply != nil {
				_, _ = conn.WriteTo(reply, client)
			}
		}
	}()
	return d
}

// Set gives a name its addresses.
func (d *DNS) Set(name string, ips ...string) {
	d.records.Store(name+".", ips)
}

// Pod returns a container with the resolv.conf of a pod in the namespace "ml",
// and the given servers to try before this one.
func (d *DNS) Pod(t testing.TB, before ...*DNS) Container {
	conf := "search ml.svc.cluster.local svc.cluster.local cluster.local\noptions ndots:5\n"
	for _, server := range append(before, d) {
		conf += "nameserver " + server.IP + "\n"
	}
	return Container{Mounts: map[string]string{"/etc/resolv.conf": Write(t, t.TempDir(), "resolv.conf", conf)}}
}

func (d *DNS) answer(packet []byte) []byte {
	var m dnsmessage.Message
	if m.Unpack(packet) != nil || len(m.Questions) != 1 {
		return nil
	}
	d.Queries.Add(1)
	question := m.Questions[0]
	if d.Silent.Load() || (d.DropsAAAA.Load() && question.Type == dnsmessage.TypeAAAA) {
		return nil
	}
	m.Response, m.Authoritative, m.RecursionAvailable, m.Additionals = true, true, true, nil
	stored, exists := d.records.Load(question.Name.String())
	switch {
	case d.Failing.Load():
		m.RCode = dnsmessage.RCodeServerFailure
	case !exists:
		m.RCode = dnsmessage.RCodeNameError
	default:
		header := dnsmessage.ResourceHeader{Name: question.Name, Class: question.Class}
		for _, record := range stored.([]string) {
			if ip := netip.MustParseAddr(record); ip.Is4() && question.Type == dnsmessage.TypeA {
				m.Answers = append(m.Answers, dnsmessage.Resource{Header: header, Body: &dnsmessage.AResource{A: ip.As4()}})
			} else if ip.Is6() && question.Type == dnsmessage.TypeAAAA {
				m.Answers = append(m.Answers, dnsmessage.Resource{Header: header, Body: &dnsmessage.AAAAResource{AAAA: ip.As16()}})
			}
		}
	}
	reply, _ := m.Pack()
	return reply
}
