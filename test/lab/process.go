package lab

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// Process is a program in a process group of its own, which ends with the test.
type Process struct {
	Cmd *exec.Cmd
	// Ended is when it exited. It is set once Done is closed.
	Ended time.Time
	Done  chan struct{}

	t      testing.TB
	mu     sync.Mutex
	output bytes.Buffer
}

// Start runs a program with exactly the given environment.
func Start(t testing.TB, env []string, argv ...string) *Process {
	p := &Process{Cmd: exec.Command(argv[0], argv[1:]...), Done: make(chan struct{}), t: t}
	p.Cmd.Env, p.Cmd.Stdout, p.Cmd.Stderr = append([]string{}, env...), p, p
	p.Cmd.SysProcAttr, p.Cmd.WaitDelay = &syscall.SysProcAttr{Setpgid: true}, time.Second
	require.NoError(t, p.Cmd.Start())
	go func() {
		_ = p.Cmd.Wait()
		p.Ended = time.Now()
		close(p.Done)
	}()
	t.Cleanup(func() {
		if p.Kill(); t.Failed() && !p.Cmd.ProcessState.Success() {
			output := p.Output()
			t.Logf("the end of the output of %.80q:\n%s", argv[max(len(argv)-3, 0):], output[max(len(output)-1200, 0):])
		}
	})
	return p
}

// Waiter starts gcs-waiter.
func Waiter(t testing.TB, env []string, args ...string) *Process {
	return Start(t, env, append([]string{Binary}, args...)...)
}

func (p *Process) Write(data []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.output.Write(data)
}

// Output returns both streams so far, as one.
func (p *Process) Output() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.output.String()
}

// Count returns how often the output holds words so far.
func (p *Process) Count(words string) int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return bytes.Count(p.output.Bytes(), []byte(words))
}

// Running tells whether the process has not exited yet.
func (p *Process) Running() bool {
	select {
	case <-p.Done:
		return false
	default:
		return true
	}
}

// Await waits until the output holds words.
func (p *Process) Await(words string) *Process {
	p.t.Helper()
	Until(p.t, words, func() bool { return !p.Running() || strings.Contains(p.Output(), words) })
	require.Contains(p.t, p.Output(), words)
	return p
}

// AwaitPort waits until address accepts connections.
func (p *Process) AwaitPort(address string) *Process {
	p.t.Helper()
	Until(p.t, address, func() bool {
		require.True(p.t, p.Running(), "it exited before opening %s", address)
		conn, err := net.Dial("tcp", address)
		return err == nil && conn.Close() == nil
	})
	return p
}

// Wait returns the exit code.
func (p *Process) Wait() int {
	p.t.Helper()
	select {
	case <-p.Done:
	case <-time.After(5 * Patience):
		require.FailNow(p.t, "the process did not exit")
	}
	return p.Cmd.ProcessState.ExitCode()
}

// Exits requires an exit code, and returns the output.
func (p *Process) Exits(code int) string {
	p.t.Helper()
	require.Equal(p.t, code, p.Wait(), p.Output())
	return p.Output()
}

// Signal sends a signal to the whole group.
func (p *Process) Signal(signal syscall.Signal) {
	_ = syscall.Kill(-p.Cmd.Process.Pid, signal)
}

// Kill ends the whole group.
func (p *Process) Kill() {
	if p.Running() {
		p.Signal(syscall.SIGKILL)
	}
	<-p.Done
}

// Child returns the ID of the first child process.
func (p *Process) Child() int {
	children := Read(p.t, fmt.Sprintf("/proc/%d/task/%[1]d/children", p.Cmd.Process.Pid))
	pid, err := strconv.Atoi(strings.Fields(children + " none")[0])
	require.NoError(p.t, err)
	return pid
}

// Verdict is the JSON of "gcs-waiter check".
type Verdict struct {
	Ready                         bool
	Cause, Statement, Hint, Error string
	RayVersion                    string `json:"ray_version"`
	Nodes                         int
	Resources                     map[string]float64
}

// Verdict waits for a check that prints JSON, and holds its exit code to it.
func (p *Process) Verdict() (verdict Verdict) {
	p.t.Helper()
	code := p.Wait()
	require.NoError(p.t, json.Unmarshal([]byte(p.Output()), &verdict), p.Output())
	require.Equal(p.t, map[bool]int{true: 0, false: 1}[verdict.Ready], code)
	return verdict
}

// Check runs "gcs-waiter check".
func Check(t testing.TB, env []string, args ...string) Verdict {
	t.Helper()
	return Waiter(t, env, append([]string{"check", "--log-format=json"}, args...)...).Verdict()
}
