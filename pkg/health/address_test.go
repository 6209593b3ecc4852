package health

import (
	"fmt"
	"math/rand/v2"
	"net/netip"
	"strings"
	"testing"
	"unicode"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var goodAddresses = map[string]string{
	"host:6380":               "host:6380",
	"host":                    "host:6379",
	"HOST":                    "HOST:6379",
	"host.":                   "host.:6379",
	"  host:1 \r\n":           "host:1",
	`"host:1"`:                "host:1",
	"'host:1'":                "host:1",
	"\ufeff“host:1”\u00a0":    "host:1",
	"ray_head:1":              "ray_head:1",
	"chekc:6379":              "chekc:6379",
	"local:1":                 "local:1",
	"10.0.0.1":                "10.0.0.1:6379",
	"[10.0.0.1]:6379":         "10.0.0.1:6379",
	"[::1]:6380":              "[::1]:6380",
	"[::1]":                   "[::1]:6379",
	"::1":                     "[::1]:6379",
	"fd00::1":                 "[fd00::1]:6379",
	"fd00::1:a":               "[fd00::1:a]:6379",
	"fd00:0:0:0:0:0:0:1":      "[fd00:0:0:0:0:0:0:1]:6379",
	"[fe80::1%eth0]:1":        "[fe80::1%eth0]:1",
	"a.ns.svc.cluster.local.": "a.ns.svc.cluster.local.:6379",
	"auto":                    "auto",
}

var badAddresses = map[string]string{
	"":                       "is empty",
	"fd00::1:6379":           "write [fd00::1]:6379 or [fd00::1:6379]:6379",
	"fd00::1:10001":          "[fd00::1]:10001",
	"fe80::1%eth0:6380":      "[fe80::1%eth0]:6380",
	"ray://host:10001":       "Ray Client address, not the GCS's; try host:6379",
	"http://host:8265/":      "dashboard address, not the GCS's; try host:6379",
	"https://[::1]/#/jobs":   "try [::1]:6379",
	"grpc://host:6380":       "leave out the scheme, as in host:6380",
	"local":                  "start a new cluster",
	"$(FQ_RAY_IP):6379":      "not expanded",
	"host:${PORT}":           "not expanded",
	"{{ .Values.head }}":     "not expanded",
	":6379":                  "has no host",
	"host:":                  "has no port",
	"[::1]:":                 "has no port",
	"-head-svc.ns:6379":      "part missing",
	"head..svc":              "part missing",
	"10.0.0.1 10.0.0.2:6379": "hostname -I",
	"a:1,b:1":                "several addresses",
	"host:0":                 "1 to 65535",
	"host:70000":             "1 to 65535",
	"host:redis":             "1 to 65535",
	"host:6379:6379":         "too many colons",
	"[host]:1":               "between its brackets",
	"[::1":                   "between its brackets",
	"6379":                   "neither a host name nor an IP",
	"10.0.0.256:1":           "neither a host name nor an IP",
	"ray–head":               `'\u2013'`,
	"host/path":              "'/'",
	strings.Repeat("a", 64):  "too long",
}

func TestParseAddress(t *testing.T) {
	for input, want := range goodAddresses {
		address, err := ParseAddress(input)
		require.NoError(t, err, input)
		assert.Equal(t, want, address.String())
	}
	for input, want := range badAddresses {
		_, err := ParseAddress(input)
		assert.ErrorContains(t, err, want, input)
	}
}

func TestParseAddressHidesSecretsInURLs(t *testing.T) {
	for _, input := range []string{"ray://me:hunter2@host:10001", "http://host:8265?token=hunter2", "me:hunter2@host:1", "redis://:hunter2@host"} {
		_, err := ParseAddress(input)
		require.ErrorContains(t, err, "host")
		assert.NotContains(t, err.Error(), "hunter2")
	}
}

func TestAnyHostAndPortSurviveAnyWrapping(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(items ...string) string { return items[random.IntN(len(items))] }
	for range 5000 {
		var ip [16]byte
		for range 4 {
			ip[random.IntN(16)] = byte(random.Uint32())
		}
		host := pick(netip.AddrFrom16(ip).String(), netip.AddrFrom4([4]byte(ip[:4])).String(), fmt.Sprintf("%s%d.%s", pick("a", "B-", "_c"), ip[0], pick("ns", "svc.")))
		want := Address{Host: host, Port: uint16(1 + random.IntN(65535))}
		quote := pick("", `"`, "'")
		got, err := ParseAddress(pick("", " ", "\t", "\ufeff") + quote + want.String() + quote + pick("", "\n", "\r\n", " "))
		require.NoError(t, err)
		require.Equal(t, want, got)
	}
}

func FuzzParseAddress(f *testing.F) {
	for _, table := range []map[string]string{goodAddresses, badAddresses} {
		for input := range table {
			f.Add(input)
		}
	}
	f.Fuzz(func(t *testing.T, input string) {
		address, err := ParseAddress(input)
		shown := address.String()
		if err != nil {
			shown = err.Error()
		} else {
			again, err := ParseAddress(shown)
			require.NoError(t, err)
			require.Equal(t, shown, again.String())
		}
		require.Less(t, len(shown), 2000)
		require.False(t, strings.ContainsFunc(shown, func(r rune) bool { return !unicode.IsPrint(r) }), "%q", shown)
	})
}
