package health

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/gcs-waiter/gcs-waiter/internal/text"
)

// How long a lookup waits for one address family once the other has answered.
// Some networks drop AAAA queries, which must not cost us the A answer.
const (
	graceAfterAddresses = 100 * time.Millisecond
	graceOtherwise      = time.Second
)

type answer struct {
	ips []netip.Addr
	err error
}

func (a answer) notFound() bool {
	dnsErr, isDNS := errors.AsType[*net.DNSError](a.err)
	// An AddrError is a hosts entry that has only the other family.
	_, otherFamily := errors.AsType[*net.AddrError](a.err)
	return otherFamily || (isDNS && dnsErr.IsNotFound)
}

func (a answer) isFailing() bool {
	return a.err != nil && !a.notFound()
}

// digest is equal for answers that say the same about one address family.
func (a answer) digest(ipv6 bool) string {
	if a.isFailing() {
		return "failing"
	}
	ips := slices.DeleteFunc(slices.Clone(a.ips), func(ip netip.Addr) bool { return ip.Is6() != ipv6 })
	slices.SortFunc(ips, netip.Addr.Compare)
	return fmt.Sprint(ips)
}

// nameService is net.Resolver with a meter on it.
type nameService struct {
	conf    resolvConf
	lookup  func(ctx context.Context, network, name string) ([]netip.Addr, error)
	queries atomic.Int64
	// skipped counts timeouts. Each moves us on to the next name server, which
	// package net would only try after our deadline.
	skipped atomic.Int64
}

func systemNameService() *nameService {
	conf := readResolvConf()
	service := &nameService{conf: conf}
	// Only Go's own resolver calls Dial, once for each query. macOS keeps the system's.
	resolver := &net.Resolver{Dial: func(ctx context.Context, network, server string) (net.Conn, error) {
		if i := slices.IndexFunc(conf.servers, func(s netip.AddrPort) bool { return s.String() == server }); i >= 0 {
			server = conf.servers[(i+int(service.skipped.Load()))%len(conf.servers)].String()
		}
		conn, err := new(net.Dialer).DialContext(ctx, network, server)
		if err == nil {
			service.queries.Add(1)
		}
		return conn, err
	}}
	service.lookup = resolver.LookupNetIP
	return service
}

func (s *nameService) lookupFamily(ctx context.Context, name string, ipv6 bool) answer {
	network := "ip4"
	if ipv6 {
		network = "ip6"
	}
	ips, err := s.lookup(ctx, network, name)
	for i, ip := range ips {
		ips[i] = ip.Unmap()
	}
	return answer{ips, err}
}

// lookupBoth returns the addresses of both families, the preferred one first.
func (s *nameService) lookupBoth(ctx context.Context, name string, preferIPv6 bool) answer {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	otherDone := make(chan answer, 1)
	go func() {
		other := s.lookupFamily(ctx, name, !preferIPv6)
		otherDone <- other
		if other.err == nil {
			sleep(ctx, graceOtherwise)
			cancel()
		}
	}()
	preferred := s.lookupFamily(ctx, name, preferIPv6)
	grace := graceOtherwise
	if preferred.err == nil {
		grace = graceAfterAddresses
	}
	defer time.AfterFunc(grace, cancel).Stop()
	if ips := slices.Concat(preferred.ips, (<-otherDone).ips); len(ips) > 0 {
		return answer{ips: ips}
	}
	if isTimeout(preferred.err) {
		s.skipped.Add(1)
	}
	return preferred
}

func (s *nameService) explain(address Address, failed answer) *Failure {
	dnsErr, _ := errors.AsType[*net.DNSError](failed.err)
	// A name outside the cluster's domain is forwarded, which fails with SERVFAIL behind an air gap.
	answered := failed.notFound() || (dnsErr != nil && dnsErr.Err == "server misbehaving")
	_, domain, _ := address.service()
	// clusterset.local is the domain of Services that several clusters share.
	if cluster := s.conf.clusterDomain(); answered && cluster != "" && !slices.Contains([]string{"", cluster, "clusterset.local"}, domain) {
		host := strings.TrimSuffix(address.Host, ".")
		return failf(WrongClusterDomain, failed.err, "the name %s ends in %s, but this cluster's domain is %s: the name here is %s",
			host, domain, cluster, host[:len(host)-len(domain)]+cluster)
	}
	if failed.notFound() {
		return failf(NameNotFound, failed.err, "the name %s does not exist", address.Host)
	}
	server, problem := "the name server", "fails"
	if len(s.conf.servers) > 0 {
		server += " " + joinAll(s.conf.servers)
	}
	if isTimeout(failed.err) || errors.Is(failed.err, context.Canceled) {
		problem = "does not answer"
	}
	return failf(DNSUnavailable, failed.err, "%s %s when asked for %s", server, problem, address.Host)
}

func joinAll[T fmt.Stringer](items []T) string {
	names := make([]string, len(items))
	for i, item := range items {
		names[i] = item.String()
	}
	return text.List(names, 6)
}

func isTimeout(err error) bool {
	netErr, ok := errors.AsType[net.Error](err)
	return ok && netErr.Timeout()
}
