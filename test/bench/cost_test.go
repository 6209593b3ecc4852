//go:build suite

package bench

import (
	"fmt"
	"math"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/gcs-waiter/gcs-waiter/internal/peers"
	"github.com/gcs-waiter/gcs-waiter/internal/standin"
	"github.com/gcs-waiter/gcs-waiter/test/lab"
)

func (b *bench) once(t *testing.T) {
	commands := [][]string{{b.waiter, b.head}, {b.probe, "-addr", b.head}, {b.ray.Dir + "/bin/ray", "health-check", "--address", b.head}}
	var times, peaks [3]sample
	for range 15 {
		for run := range 40 {
			// Each follows the other equally often.
			i := (run + 1) / 2 % 2
			times[i] = append(times[i], 1000*wallTime(t, nil, commands[i]...))
		}
		times[2] = append(times[2], 1000*wallTime(t, b.ray.Env(), commands[2]...))
		for i, command := range commands {
			peaks[i] = append(peaks[i], peakMemory(t, b.ray.Env(), command...))
		}
	}
	noise := (times[1].quantile(0.75) - times[1].quantile(0.25)) / 2
	b.compare(comparison{"GCS already up: start to exit", "ms", times[0].median(), times[2].median(), times[1].median(), true},
		fmt.Sprintf("100 times less; no more than the probe, within its noise of %.1f ms", noise),
		times[0].median()*100 <= times[2].median() && times[0].median() <= times[1].median()+noise)
	b.rayMemory, b.probeMemory = peaks[2].median(), peaks[1].median()
	b.compareMemory("Peak memory, one check", peaks[0].median(), true)

	megabytes := func(path string) float64 {
		info, err := os.Stat(path)
		require.NoError(t, err)
		return float64(info.Size()) / 1e6
	}
	b.compare(comparison{"Binary, stripped", "MB", megabytes(b.waiter), math.NaN(), megabytes(b.probe), false}, "less than the probe", megabytes(b.waiter) < megabytes(b.probe))
}

func (b *bench) compareMemory(what string, peak float64, charted bool) {
	b.compare(comparison{what, "MiB", peak, b.rayMemory, b.probeMemory, charted}, "7 times less; less than the probe", peak*7 <= b.rayMemory && peak < b.probeMemory)
}

// bareDialer is the least that a Go program can do at five attempts a second.
const bareDialer = `package main
import ("net"; "os"; "runtime"; "time")
func main() {
	for runtime.GOMAXPROCS(1); ; time.Sleep(210 * time.Millisecond) {
		net.Dial("tcp", os.Args[1])
	}
}`

func (b *bench) cpu(t *testing.T) {
	const window = 110 * time.Second
	closed, dns := peers.FreeAddress(t), lab.StartDNS(t)
	dns.Set(headName, "127.0.0.1")
	byName := headName + ":" + lab.Port(closed)
	dir := t.TempDir()
	lab.Start(t, append(os.Environ(), "CGO_ENABLED=0"), "go", "build", "-o", dir+"/dialer", lab.Write(t, dir, "dialer.go", bareDialer)).Exits(0)
	processes := []*lab.Process{
		b.startWaiter(t, closed), b.startLoop(t, closed), b.startProbeLoop(t, closed),
		dns.Pod(t).Start(t, "/gcs-waiter", byName),
		dns.Pod(t).Start(t, "/gcs-waiter", "missing.ml.svc.cluster.local"),
		lab.NewCA(t, "ca").Issue(t, lab.Request{}).In(dns.Pod(t)).Start(t, "/gcs-waiter", byName),
		lab.Start(t, nil, dir+"/dialer", closed),
	}
	time.Sleep(3 * time.Second)
	percent := make([]float64, len(processes))
	for i, p := range processes {
		percent[i] = -cpuSeconds(t, pidOf(p))
	}
	time.Sleep(window)
	for i, p := range processes {
		require.True(t, p.Running())
		percent[i] = (percent[i] + cpuSeconds(t, pidOf(p))) / window.Seconds() * 100
	}
	const unit, target = "% of a core", "under 0.3%"
	b.compare(comparison{"CPU while refused", unit, percent[0], percent[1], percent[2], true}, target, percent[0] < 0.3)
	for i, what := range []string{"CPU while refused, by name", "CPU while the name is missing", "CPU while refused, by name, with TLS files"} {
		b.compare(alone(what, unit, percent[3+i]), target, percent[3+i] < 0.3)
	}
	b.note("CPU of a Go program that only dials that port and sleeps, as often", "%.2f%%", percent[6])
}

func (b *bench) nodes(t *testing.T) {
	for _, live := range []int{2000, 20000} {
		list := standin.NodeList(standin.Nodes{Count: live}, standin.Nodes{Count: live, Dead: true})
		argv := []string{b.waiter, peers.GCS(t, standin.Behaviour{NodeList: list}).Address(), fmt.Sprint("--min-nodes=", live)}
		var times, peaks sample
		for range 9 {
			times, peaks = append(times, wallTime(t, nil, argv...)), append(peaks, peakMemory(t, nil, argv...))
		}
		b.note(fmt.Sprintf("`--min-nodes` with %d live and as many dead nodes (stand-in)", live),
			"a reply of %.1f MB, %.0f ms, peak %.0f MiB", float64(len(list))/1e6, 1000*times.median(), peaks.median())
	}
}
