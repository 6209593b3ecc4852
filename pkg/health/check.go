package health

import (
	"context"
	"net"
	"net/netip"
	"slices"
	"strings"
	"time"
)

// checker makes attempts, one at a time, and keeps what one may pass to the next.
type checker struct {
	config      Config
	dial        func(ctx context.Context, network, address string) (net.Conn, error)
	nameService func() *nameService

	name    *nameTracker
	keyring *keyring
	token   *token
	look    secondLook
	// credentials describes keyring and token, which need no reading until reloadAt.
	credentials string
	reloadAt    time.Time
}

func newChecker(config Config) *checker {
	dialer := &net.Dialer{KeepAlive: -1}
	return &checker{config: config.withDefaults(), dial: dialer.DialContext, nameService: systemNameService}
}

func (c *checker) attempt(parent context.Context) Result {
	start := time.Now()
	ctx, cancel := context.WithTimeout(parent, c.config.AttemptTimeout)
	defer cancel()

	visited := visit{trail: trail{mark: start}}
	if ips := c.prepare(ctx, &visited.trail); ips != nil {
		visited = c.visitAll(ctx, visited.trail, ips)
		c.lookAgain(parent, &visited)
	}
	if visited.connected {
		c.reloadAt = time.Time{}
	}
	result := visited.Result
	if result.Failure != nil {
		result.Failure = result.Failure.finish(result.Address, c.config.inPod)
		if result.Address.portAssumed && result.dials > 0 && result.RayVersion == "" {
			result.Failure.Statement += " (no port was given, so 6379 was assumed)"
		}
	}
	result.Duration = time.Since(start)
	return result
}

// unusedCredentialsLife is how long the files go unread while no peer accepts a
// connection. Reading them costs half as much as such an attempt.
const unusedCredentialsLife = 5 * time.Second

// prepare takes the steps that come before any connection. It returns the
// addresses to try, or nil after a failure.
func (c *checker) prepare(ctx context.Context, t *trail) []netip.Addr {
	var failure *Failure
	if t.Address = c.config.Address; t.Address.Host == "" {
		if t.Address, failure = recordedAddress(); failure != nil {
			t.fail("address", failure)
			return nil
		}
	}
	t.pass("address", describeAddress(t.Address))

	if now := time.Now(); !now.Before(c.reloadAt) {
		if c.credentials, failure = c.loadCredentials(); failure != nil {
			t.fail("credentials", failure)
			return nil
		}
		c.reloadAt = now.Add(unusedCredentialsLife)
	}
	if c.credentials != "" {
		t.pass("credentials", c.credentials)
	}

	if ip, err := netip.ParseAddr(t.Address.Host); err == nil {
		c.name = nil
		t.pass("dns", "not needed for an IP address")
		return []netip.Addr{ip}
	}
	if c.name == nil || c.name.host != t.Address.Host {
		c.name = newNameTracker(c.nameService(), t.Address.Host)
	}
	found := c.name.resolve(ctx)
	if found.err != nil {
		t.fail("dns", c.name.service.explain(t.Address, found))
		return nil
	}
	t.pass("dns", joinAll(found.ips))
	return found.ips
}

func describeAddress(address Address) string {
	description := address.String()
	if address.Source != "" {
		description += ", from " + address.Source
	}
	if address.portAssumed {
		description += " (port assumed)"
	}
	return description
}

func (c *checker) loadCredentials() (loaded string, failure *Failure) {
	var parts []string
	if c.config.tls != nil {
		if c.keyring, failure = c.config.tls.load(c.keyring, c.config.TLSSkipVerify); failure != nil {
			return "", failure
		}
		if c.keyring.roots != nil {
			parts = append(parts, "CA")
		}
		if c.keyring.client.Leaf != nil {
			parts = append(parts, "certificate", "key")
		}
	}
	if c.config.token != nil {
		if c.token, failure = c.config.token.load(); failure != nil {
			return "", failure
		}
		parts = append(parts, "token")
	}
	return strings.Join(parts, ", "), nil
}

// headStart is how long one address has to itself before the next is tried
// too, so that a dead address cannot use up the attempt (RFC 8305).
const headStart = 250 * time.Millisecond

// visitAll tries every address until one has a ready GCS. If none has, it
// returns the visit that got furthest.
func (c *checker) visitAll(ctx context.Context, before trail, ips []netip.Addr) visit {
	visitOne := func(ctx context.Context, ip netip.Addr) visit {
		v := visit{trail: before, endpoint: netip.AddrPortFrom(ip, before.Address.Port)}
		v.Steps, v.mark, v.dials = slices.Clip(v.Steps), time.Now(), 1
		c.visit(ctx, &v)
		return v
	}
	if len(ips) == 1 {
		return visitOne(ctx, ips[0])
	}

	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	visits, finished := make([]visit, len(ips)), make(chan int, len(ips))
	started, running, winner := 0, 0, -1
	for {
		var nextStart <-chan time.Time
		if started < len(ips) && (started == 0 || ctx.Err() == nil) {
			go func(i int) {
				visits[i] = visitOne(ctx, ips[i])
				finished <- i
			}(started)
			started, running = started+1, running+1
			nextStart = time.After(min(headStart, c.config.AttemptTimeout/time.Duration(2*len(ips))))
		}
		if running == 0 {
			break
		}
		select {
		case <-nextStart:
		case i := <-finished:
			if running--; winner < 0 && visits[i].GCSReady {
				winner = i
				cancel()
			}
		}
	}
	best := slices.MaxFunc(visits[:started], func(a, b visit) int { return len(a.Steps) - len(b.Steps) })
	if winner >= 0 {
		best = visits[winner]
	}
	best.dials = started
	return best
}
