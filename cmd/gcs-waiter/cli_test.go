package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gcs-waiter/gcs-waiter/internal/peers"
	"github.com/gcs-waiter/gcs-waiter/internal/standin"
)

// binary is the real program, built once for these tests.
var binary string

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "gcs-waiter-")
	if err != nil {
		log.Fatal(err)
	}
	binary = filepath.Join(dir, "gcs-waiter")
	// Under "make test", GOFLAGS makes this the build that we ship.
	if output, err := exec.Command("go", "build", "-o", binary, ".").CombinedOutput(); err != nil {
		log.Fatalf("%v\n%s", err, output)
	}
	code := m.Run()
	os.RemoveAll(dir)
	os.Exit(code)
}

func exitCode(err error) int {
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return exit.ExitCode()
	}
	if err != nil {
		return -1
	}
	return 0
}

// TestTranscripts runs testdata/cli. There, $GCS is a stand-in with three live
// nodes, $CLOSED refuses, $FROZEN never answers, and "exits N COMMAND" is an
// exec that must end with code N.
func TestTranscripts(t *testing.T) {
	gpus := map[string]float64{"GPU": 4}
	env := []string{
		"GCS=" + peers.GCS(t, standin.Behaviour{Version: "2.54.0", NodeList: standin.NodeList(standin.Nodes{Count: 3, Resources: gpus})}).Address(),
		"CLOSED=" + peers.FreeAddress(t),
		"FROZEN=" + peers.Start(t, peers.Silent),
		"PATH=" + filepath.Dir(binary) + ":" + os.Getenv("PATH"),
	}
	testscript.Run(t, testscript.Params{
		Dir: "../../testdata/cli",
		Setup: func(e *testscript.Env) error {
			e.Vars = append(e.Vars, env...)
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": func(ts *testscript.TestScript, _ bool, args []string) {
				if code := strconv.Itoa(exitCode(ts.Exec(args[1], args[2:]...))); code != args[0] {
					ts.Fatalf("exit code %s, want %s", code, args[0])
				}
			},
		},
	})
}

// running is the binary, with its two streams as one.
type running struct {
	*exec.Cmd
	t     *testing.T
	lines *bufio.Scanner
}

func start(t *testing.T, args ...string) running {
	cmd := exec.CommandContext(t.Context(), binary, args...)
	output, err := cmd.StdoutPipe()
	require.NoError(t, err)
	cmd.Stderr, cmd.Env = cmd.Stdout, []string{}
	require.NoError(t, cmd.Start())
	watchdog := time.AfterFunc(time.Minute, func() { _ = cmd.Process.Kill() })
	t.Cleanup(func() { watchdog.Stop() })
	return running{cmd, t, bufio.NewScanner(output)}
}

// await returns the output up to and with the next line that holds words.
func (r running) await(words string) string {
	var seen strings.Builder
	for r.lines.Scan() {
		if fmt.Fprintln(&seen, r.lines.Text()); strings.Contains(r.lines.Text(), words) {
			return seen.String()
		}
	}
	require.FailNow(r.t, "the output ended without "+words, seen.String())
	return ""
}

func startGCSAt(t *testing.T, address string, nodes int) *standin.GCS {
	gcs := standin.Start(peers.Listen(t, address), standin.Behaviour{NodeList: standin.NodeList(standin.Nodes{Count: nodes})})
	t.Cleanup(gcs.Stop)
	return gcs
}

func TestSignalsPrintTheHeldErrors(t *testing.T) {
	for signal, code := range map[syscall.Signal]int{syscall.SIGTERM: 143, syscall.SIGINT: 130, syscall.SIGQUIT: 131} {
		waiter := start(t, peers.FreeAddress(t), "--", "/bin/echo", "ran")
		waiter.await("Waiting for GCS")
		require.NoError(t, waiter.Process.Signal(signal))
		assert.Contains(t, waiter.await("Gave up (received SIG"), "last error: dial tcp")
		assert.False(t, waiter.lines.Scan(), "the command must not run")
		assert.Equal(t, code, exitCode(waiter.Wait()))
	}
}

func TestASignalEndsAnAttemptThatHangs(t *testing.T) {
	for _, command := range [][]string{{}, {"check"}} {
		listener := peers.Listen(t, peers.AnyPort)
		waiter := start(t, append(command, listener.Addr().String(), "--attempt-timeout=1h")...)
		conn, err := listener.Accept()
		require.NoError(t, err)
		defer conn.Close()
		require.NoError(t, waiter.Process.Signal(syscall.SIGTERM))
		waiter.await("received SIGTERM")
		assert.Equal(t, 143, exitCode(waiter.Wait()))
	}
}

func TestTheCommandKeepsOurProcessID(t *testing.T) {
	address := peers.FreeAddress(t)
	waiter := start(t, address, "--", "/bin/sh", "-c", "echo pid $$")
	waiter.await("Waiting for GCS")
	startGCSAt(t, address, 1)
	assert.Equal(t, fmt.Sprintf("GCS is ready.\npid %d\n", waiter.Process.Pid), waiter.await("pid"))
	assert.NoError(t, waiter.Wait())
}

func TestASizeWaitOutlivesARestart(t *testing.T) {
	address := peers.FreeAddress(t)
	gcs := startGCSAt(t, address, 3)
	waiter := start(t, address, "--min-nodes=4")
	waiter.await("Waiting for the cluster: 3 of 4 nodes.")
	gcs.Stop()
	waiter.await("Waiting for GCS")
	gcs = startGCSAt(t, address, 1)
	waiter.await("Waiting for the cluster: 1 of 4 nodes.")
	gcs.Behave(standin.Behaviour{NodeList: standin.NodeList(standin.Nodes{Count: 5})})
	waiter.await("Cluster is ready: 5 of 4 nodes.")
	assert.NoError(t, waiter.Wait())
}

func TestServe(t *testing.T) {
	t.Parallel()
	address, listen := peers.FreeAddress(t), peers.FreeAddress(t)
	get := func(path string) string {
		response, err := http.Get("http://" + listen + path)
		require.NoError(t, err)
		defer response.Body.Close()
		body, err := io.ReadAll(response.Body)
		require.NoError(t, err)
		return fmt.Sprint(response.StatusCode, " ", string(body))
	}
	server := start(t, "serve", address, "--listen", listen, "--min-nodes=2")
	server.await("Waiting for GCS")
	assert.Equal(t, "200 ok\n", get("/livez"))
	assert.Contains(t, get("/readyz"), "503 not ready: connection_refused\n")

	gcs := startGCSAt(t, address, 1)
	server.await("1 of 2 nodes")
	assert.Contains(t, get("/readyz"), "503 not ready: cluster_too_small\n")
	gcs.Behave(standin.Behaviour{NodeList: standin.NodeList(standin.Nodes{Count: 2})})
	server.await("Cluster is ready")
	assert.Equal(t, "200 ready\n", get("/readyz"))

	gcs.Stop()
	assert.Equal(t, "0 seconds elapsed: Waiting for GCS to be ready.\n", server.await("Waiting for GCS"))
	assert.Contains(t, get("/metrics"), "\ngcs_waiter_up 0\n")
	require.NoError(t, server.Process.Signal(syscall.SIGTERM))
	assert.NoError(t, server.Wait())
}
