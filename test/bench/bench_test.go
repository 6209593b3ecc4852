//go:build suite

// Package bench measures gcs-waiter beside its alternatives, in one run against
// a real Ray head. A missed target is reported, not failed: timings are no test.
package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/gcs-waiter/gcs-waiter/internal/peers"
	"github.com/gcs-waiter/gcs-waiter/test/lab"
)

func TestMain(m *testing.M) { lab.Main(m) }

type bench struct {
	ray  lab.Ray
	head string
	// Both binaries are copies, as how a file got into the page cache changes its RSS.
	waiter, probe string
	// The peak memory of one check, in MiB.
	rayMemory, probeMemory float64
	results
}

func TestBench(t *testing.T) {
	// As in a Ray pod, the GCS may open many files. Go raises only its own limit.
	var files syscall.Rlimit
	require.NoError(t, syscall.Getrlimit(syscall.RLIMIT_NOFILE, &files))
	require.NoError(t, syscall.Setrlimit(syscall.RLIMIT_NOFILE, &syscall.Rlimit{Cur: files.Max, Max: files.Max}))
	dir := t.TempDir()
	b := &bench{ray: lab.RayVersion(t, lab.NewestRay), head: peers.FreeAddress(t), waiter: dir + "/gcs-waiter", probe: dir + "/grpc-health-probe"}
	lab.Shell(t, dir, "cp "+lab.Binary+" "+lab.Tool(t, "grpc-health-probe", "bin/grpc-health-probe")+" .")
	b.ray.Container(t).Start(t, lab.HeadCommand(b.head)...).Await(lab.RayStarted)

	parts := []struct {
		name string
		run  func(*testing.T)
	}{
		{"once", b.once}, {"delay", b.delay}, {"dns", b.dns}, {"cpu", b.cpu},
		{"serve", b.serve}, {"fleet", b.fleet}, {"nodes", b.nodes}, {"soak", b.soak},
	}
	ran := 0
	for _, part := range parts {
		t.Run(part.name, func(t *testing.T) {
			part.run(t)
			ran++
		})
	}
	t.Log("\n" + b.tables())
	if ran == len(parts) && !t.Failed() {
		b.publish(t)
	}
}

// sample is a set of measurements.
type sample []float64

func (s sample) quantile(q float64) float64 {
	return slices.Sorted(slices.Values(s))[int(q*float64(len(s)-1)+0.5)]
}

func (s sample) median() float64 { return s.quantile(0.5) }
func (s sample) worst() float64  { return s.quantile(1) }

func number(t *testing.T, s string) float64 {
	value, err := strconv.ParseFloat(strings.TrimSpace(s), 64)
	require.NoError(t, err)
	return value
}

// peakMemory returns MiB. It goes through GNU time, because the kernel would
// count this large process's memory to a direct child.
func peakMemory(t *testing.T, env []string, argv ...string) float64 {
	file := filepath.Join(t.TempDir(), "peak")
	lab.Start(t, env, append([]string{lab.Tool(t, "time", "bin/time"), "-f%M", "-o", file}, argv...)...).Exits(0)
	return number(t, lab.Read(t, file)) / 1024
}

// memory returns a field of a running process's status, such as VmHWM, in MiB.
func memory(t *testing.T, p *lab.Process, field string) float64 {
	_, rest, _ := strings.Cut(lab.Read(t, fmt.Sprintf("/proc/%d/status", p.Cmd.Process.Pid)), field+":")
	return number(t, strings.Fields(rest)[0]) / 1024
}

// cpuSeconds is the CPU time of a process and all its descendants.
func cpuSeconds(t *testing.T, pid string) (total float64) {
	stat, err := os.ReadFile("/proc/" + pid + "/stat")
	if err != nil {
		return 0 // it has just ended
	}
	_, fields, _ := strings.Cut(string(stat), ") ")
	for _, ticks := range strings.Fields(fields)[11:15] {
		total += number(t, ticks) / 100
	}
	children, _ := os.ReadFile("/proc/" + pid + "/task/" + pid + "/children")
	for child := range strings.FieldsSeq(string(children)) {
		total += cpuSeconds(t, child)
	}
	return total
}

func pidOf(p *lab.Process) string { return strconv.Itoa(p.Cmd.Process.Pid) }

// wallTime returns seconds from start to exit.
func wallTime(t *testing.T, env []string, argv ...string) float64 {
	start := time.Now()
	p := lab.Start(t, env, argv...)
	p.Exits(0)
	return p.Ended.Sub(start).Seconds()
}
