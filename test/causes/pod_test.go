//go:build suite

package causes

import (
	"debug/elf"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gcs-waiter/gcs-waiter/internal/peers"
	"github.com/gcs-waiter/gcs-waiter/test/lab"
)

func TestTheBinaryStandsAlone(t *testing.T) {
	file, err := elf.Open(lab.Binary)
	require.NoError(t, err)
	defer file.Close()
	assert.False(t, slices.ContainsFunc(file.Progs, func(p *elf.Prog) bool { return p.Type == elf.PT_INTERP }), "it is static")
	assert.Zero(t, strings.Count(lab.Read(t, lab.Binary), "internal/standin"), "the stand-in is not shipped")

	// Not even /proc is there.
	root := lab.Dir(t)
	script := `cp "$1" "$0"; mount --bind "$0" "$0"; mount -o remount,bind,ro "$0"; exec chroot --userspec=1000:100 "$0" /gcs-waiter "$2"`
	waiter := lab.Start(t, lab.SystemEnv, "unshare", "--mount", "sh", "-ec", script, root, lab.Binary, lab.RayVersion(t, lab.NewestRay).GCS(t))
	assert.Equal(t, "GCS is ready.\n", waiter.Exits(0))
}

func TestSignalsAsPID1(t *testing.T) {
	dropPackets(t, "127.0.3.1")
	dns := lab.StartDNS(t)
	dns.Silent.Store(true)
	pod := dns.Pod(t)
	pod.PID1 = true
	for signal, code := range map[syscall.Signal]int{syscall.SIGTERM: 143, syscall.SIGINT: 130} {
		dialing := pod.Start(t, "/gcs-waiter", "127.0.3.1:6379", "--attempt-timeout=1h")
		lab.Until(t, "the dial", func() bool { return strings.Contains(lab.Shell(t, "/", "ss -tn state syn-sent"), "127.0.3.1") })
		asked := dns.Queries.Load()
		resolving := pod.Start(t, "/gcs-waiter", headName, "--attempt-timeout=1h")
		lab.Until(t, "the query", func() bool { return dns.Queries.Load() > asked })
		for _, waiter := range []*lab.Process{dialing, resolving} {
			require.NoError(t, syscall.Kill(waiter.Child(), signal))
			assert.Contains(t, waiter.Exits(code), "Gave up (received SIG")
		}
	}
}

func TestTerminationLog(t *testing.T) {
	log := lab.Write(t, t.TempDir(), "log", "")
	require.NoError(t, os.Chmod(log, 0o666))
	pod, closed := lab.Container{Mounts: map[string]string{"/dev/termination-log": log}}, peers.FreeAddress(t)

	pod.Start(t, "/gcs-waiter", "check", closed).Exits(1)
	assert.Empty(t, lab.Read(t, log), "a probe leaves it alone")
	pod.Start(t, "/gcs-waiter", closed, "--timeout=1").Exits(1)
	assert.Contains(t, lab.Read(t, log), "connection_refused: "+closed+" refused the connection.\n")
	pod.Start(t, "/gcs-waiter", "$(FQ_RAY_IP):6379").Exits(2)
	assert.Regexp(t, `\Aaddress .* was not expanded.*\n\z`, lab.Read(t, log))
}

func TestOnATerminal(t *testing.T) {
	onTerminal := func(env ...string) string {
		command := lab.Binary + " --timeout=2.5 " + peers.FreeAddress(t)
		return lab.Start(t, append(env, "TERM=xterm"), "script", "--quiet", "--return", "--command", command, "/dev/null").Exits(1)
	}
	coloured := onTerminal()
	assert.Regexp(t, `\r\x1b\[K1s waiting: [\d.:]+ refused the connection\r`, coloured)
	assert.NotContains(t, coloured, "Waiting for GCS")
	assert.Contains(t, coloured, "\x1b[31m")
	assert.NotRegexp(t, `\x1b\[\d+m`, onTerminal("NO_COLOR=1"))
}
