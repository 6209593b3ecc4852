package health

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"strconv"
	"strings"
	"unicode"

	"github.com/gcs-waiter/gcs-waiter/internal/text"
)

const defaultPort = 6379

// Address says where the GCS is. The zero Address is "auto": the cluster that
// "ray start" recorded on this machine, looked up at every attempt.
type Address struct {
	// Host is a name or an IP address, without brackets.
	Host string
	Port uint16
	// Source says where the address came from, such as "RAY_ADDRESS".
	Source string

	portAssumed bool
}

// String returns host:port, or "auto".
func (a Address) String() string {
	if a.Host == "" {
		return "auto"
	}
	return net.JoinHostPort(a.Host, strconv.Itoa(int(a.Port)))
}

// errNotGCS marks the address of one of Ray's other servers.
var errNotGCS = errors.New("not the GCS's")

// ParseAddress reads an address as people write it: host:port, a host alone
// (port 6379), an IPv6 address in brackets, or "auto". Its errors name the fix.
func ParseAddress(s string) (Address, error) {
	s = text.Bare(s)
	address, err := parseAddress(s)
	if err != nil {
		return Address{}, fmt.Errorf(`address "%s" %w`, text.Line(withoutSecrets(s), 100), err)
	}
	return address, nil
}

func parseAddress(s string) (Address, error) {
	switch {
	case s == "":
		return Address{}, errors.New("is empty, perhaps from a variable that is not set; give HOST:PORT")
	case strings.EqualFold(s, "auto"):
		return Address{}, nil
	case strings.EqualFold(s, "local"):
		return Address{}, errors.New("tells Ray to start a new cluster, so there is nothing to wait for; give the head's HOST:PORT")
	case strings.ContainsAny(s, "${}<>`") || strings.HasPrefix(s, "%"):
		return Address{}, errors.New("holds a variable that was not expanded; Kubernetes expands $(NAME) only if NAME is defined earlier in the container's env")
	case strings.Contains(s, "://"):
		return Address{}, explainURL(s)
	case strings.ContainsFunc(s, unicode.IsSpace) || strings.ContainsAny(s, ",;"):
		return Address{}, errors.New(`has a space or holds several addresses, as "hostname -I" prints them; give one HOST:PORT`)
	}
	host, port, hasPort, err := splitHostPort(s)
	if err != nil {
		return Address{}, err
	}
	if err := validateHost(host); err != nil {
		return Address{}, err
	}
	if !hasPort {
		return Address{Host: host, Port: defaultPort, portAssumed: true}, nil
	}
	number, err := parsePort(port)
	return Address{Host: host, Port: number}, err
}

func splitHostPort(s string) (host, port string, hasPort bool, err error) {
	if inside, ok := strings.CutPrefix(s, "["); ok {
		host, rest, closed := strings.Cut(inside, "]")
		port, hasPort := strings.CutPrefix(rest, ":")
		if !closed || (rest != "" && !hasPort) || !isIP(host) {
			return "", "", false, errors.New("must have an IP address between its brackets, and only a port after them, as in [fd00::1]:6379")
		}
		return host, port, hasPort, nil
	}
	if strings.Count(s, ":") < 2 {
		host, port, hasPort = strings.Cut(s, ":")
		return host, port, hasPort, nil
	}
	last := strings.LastIndex(s, ":")
	head, tail := s[:last], s[last+1:]
	couldHavePort := strings.Contains(head, ":") && isIP(head) && isDigits(tail)
	switch {
	case couldHavePort && isIP(s) && !strings.Contains(head, "%"):
		return "", "", false, fmt.Errorf("could be an IPv6 address, or one with a port; write [%s]:%s or [%s]:%d", head, tail, s, defaultPort)
	case couldHavePort:
		return "", "", false, fmt.Errorf("needs brackets around the IPv6 address: [%s]:%s", text.Line(head, 100), text.Line(tail, 10))
	case isIP(s):
		return s, "", false, nil
	}
	return "", "", false, errors.New("has too many colons; give HOST:PORT, or [IPv6]:PORT")
}

func validateHost(host string) error {
	if host == "" {
		return errors.New("has no host, perhaps from a variable that is empty; give HOST:PORT")
	}
	name := host
	if ip, err := netip.ParseAddr(host); err == nil {
		name = ip.Zone()
	}
	for _, r := range name {
		if r > unicode.MaxASCII || (!unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_.", r)) {
			return fmt.Errorf("has the character %+q, which a host name cannot hold; give only HOST:PORT", r)
		}
	}
	if name != host {
		return nil
	}
	name = strings.TrimSuffix(name, ".")
	labels := strings.Split(name, ".")
	for _, label := range labels {
		if label == "" || label[0] == '-' || label[len(label)-1] == '-' {
			return errors.New("has a part missing from its host name, perhaps from a variable that is empty")
		}
		if len(label) > 63 || len(name) > 253 {
			return errors.New("is too long for DNS, which allows 63 characters between dots and 253 in all")
		}
	}
	if isDigits(labels[len(labels)-1]) {
		return errors.New("is neither a host name nor an IP address; give HOST:PORT, as in 10.0.0.1:6379")
	}
	return nil
}

func parsePort(s string) (uint16, error) {
	if s == "" {
		return 0, errors.New("has no port after its colon, perhaps from a variable that is empty; the GCS usually has 6379")
	}
	port, err := strconv.ParseUint(s, 10, 16)
	if err != nil || port == 0 {
		return 0, errors.New("needs a port from 1 to 65535; the GCS usually has 6379")
	}
	return uint16(port), nil
}

func explainURL(s string) error {
	scheme, rest, _ := strings.Cut(withoutSecrets(s), "://")
	authority, _, _ := strings.Cut(strings.TrimPrefix(rest, "...@"), "/")
	authority, _, _ = strings.Cut(authority, "?")
	meant, err := parseAddress(authority)
	if err != nil || meant.Host == "" {
		meant = Address{Host: "HOST", Port: defaultPort}
	}
	gcs := Address{Host: meant.Host, Port: defaultPort}
	switch strings.ToLower(scheme) {
	case "ray":
		return fmt.Errorf("is the Ray Client address, %w; try %s", errNotGCS, gcs)
	case "http", "https":
		return fmt.Errorf("is the dashboard address, %w; try %s", errNotGCS, gcs)
	}
	return fmt.Errorf("is a URL; leave out the scheme, as in %s", meant)
}

// withoutSecrets drops the parts of a URL where passwords and tokens go.
func withoutSecrets(s string) string {
	if at := strings.LastIndex(s, "@"); at >= 0 {
		scheme, _, isURL := strings.Cut(s[:at], "://")
		s = "..." + s[at:]
		if isURL {
			s = scheme + "://" + s
		}
	}
	if before, _, hasQuery := strings.Cut(s, "?"); hasQuery {
		return before + "?..."
	}
	return s
}

func isIP(s string) bool {
	_, err := netip.ParseAddr(s)
	return err == nil
}

func isDigits(s string) bool {
	return s != "" && strings.Trim(s, "0123456789") == ""
}

// service splits NAME.NAMESPACE.svc[.DOMAIN], the name of a Kubernetes Service.
func (a Address) service() (namespace, domain string, ok bool) {
	before, domain, ok := strings.Cut(strings.ToLower(strings.TrimSuffix(a.Host, "."))+".", ".svc.")
	dot := strings.LastIndex(before, ".")
	if !ok || dot < 0 {
		return "", "", false
	}
	return before[dot+1:], strings.TrimSuffix(domain, "."), true
}
