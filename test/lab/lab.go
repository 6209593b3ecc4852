// Package lab runs real programs for the suites: gcs-waiter, Ray and their surroundings.
package lab

import (
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// Patience bounds every wait. It is no assertion about speed.
const Patience = 2 * time.Minute

// Main runs a suite, but only inside scripts/isolate.
func Main(m *testing.M) {
	if os.Getenv("ISOLATED") == "" {
		log.Fatal("run this suite through its make target, which gives it a network of its own")
	}
	os.Exit(m.Run())
}

// Path returns a path in the project.
func Path(parts ...string) string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..", filepath.Join(parts...))
}

// Binary is the one that "make build" made.
var Binary = Path("bin", "gcs-waiter")

// Tool returns a path in the directory of a tool that scripts/tool installs.
func Tool(t testing.TB, name string, parts ...string) string {
	dir, err := exec.Command(Path("scripts", "tool"), name).Output()
	require.NoError(t, err, "scripts/tool %s", name)
	return filepath.Join(strings.TrimSpace(string(dir)), filepath.Join(parts...))
}

// Dir returns a new directory that any user may write to, like an emptyDir volume.
func Dir(t testing.TB) string {
	dir := t.TempDir()
	require.NoError(t, os.Chmod(dir, 0o777))
	return dir
}

// Write makes a file that any user may read, and returns its path.
func Write(t testing.TB, dir, name, content string) string {
	path := filepath.Join(dir, name)
	require.NoError(t, os.WriteFile(path, []byte(content), 0o644))
	return path
}

// Read returns the content of a file.
func Read(t testing.TB, path string) string {
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(content)
}

// Until polls until done returns true, and fails the test if it never does.
func Until(t testing.TB, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(Patience); !done(); time.Sleep(50 * time.Millisecond) {
		require.True(t, time.Now().Before(deadline), "gave up waiting for %s", what)
	}
}
