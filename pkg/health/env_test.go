package health

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gcs-waiter/gcs-waiter/internal/peers"
	"github.com/gcs-waiter/gcs-waiter/internal/standin"
)

// setEnv replaces whatever Ray settings the developer has with the given ones.
func setEnv(t *testing.T, assignments ...string) {
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); strings.Contains(name, "RAY_") || name == "KUBERNETES_SERVICE_HOST" {
			t.Setenv(name, "")
		}
	}
	t.Setenv("HOME", t.TempDir())
	for _, assignment := range assignments {
		name, value, _ := strings.Cut(assignment, "=")
		t.Setenv(name, value)
	}
}

func configFor(t *testing.T, address string, assignments ...string) Config {
	setEnv(t, assignments...)
	config, err := ConfigFromEnv(address)
	require.NoError(t, err)
	return config
}

func writeFile(t *testing.T, path, content string) string {
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func requireCause(t *testing.T, result Result, cause Cause, words string) {
	t.Helper()
	require.NotNil(t, result.Failure)
	require.Equal(t, cause, result.Failure.Cause, result.Failure.Error())
	require.Contains(t, result.Failure.Error(), words)
	require.NotEmpty(t, result.Failure.Hint)
	require.NotEmpty(t, result.Failure.Detail)
}

func TestAddressFromEnv(t *testing.T) {
	for _, c := range []struct{ given, env, want string }{
		{"given:1", "RAY_ADDRESS=ray:2 FQ_RAY_IP=fq", "given:1 "},
		{"given", "RAY_PORT=7", "given:6379 "},
		{"", "RAY_ADDRESS=ray:2 FQ_RAY_IP=fq", "ray:2 RAY_ADDRESS"},
		{"auto", "RAY_ADDRESS=ray:2", "ray:2 RAY_ADDRESS"},
		{"", "RAY_ADDRESS= FQ_RAY_IP=fq RAY_PORT=7", "fq:7 FQ_RAY_IP and RAY_PORT"},
		{"", "FQ_RAY_IP=fq RAY_PORT=tcp://10.0.0.1:80", "fq:6379 FQ_RAY_IP"},
		{"", "FQ_RAY_IP=fd00::1:2 RAY_PORT=7", "[fd00::1:2]:7 FQ_RAY_IP and RAY_PORT"},
		{"", "RAY_ADDRESS=ray://x:10001 FQ_RAY_IP=fq", "fq:6379 FQ_RAY_IP"},
		{"", "RAY_ADDRESS=http://x:8265 FQ_RAY_IP=fq", "fq:6379 FQ_RAY_IP"},
		{"", "RAY_ADDRESS=auto FQ_RAY_IP=fq", "fq:6379 FQ_RAY_IP"},
		{"", "RAY_ADDRESS=auto", "auto "},
		{"auto", "", "auto "},
	} {
		address := configFor(t, c.given, strings.Fields(c.env)...).Address
		assert.Equal(t, c.want, address.String()+" "+address.Source, c.env)
	}
}

func TestVariablesThatAreWrongInThemselves(t *testing.T) {
	for env, want := range map[string]string{
		"RAY_PORT=6379":                                                     "no GCS address",
		"RAY_ADDRESS=ray://x:10001":                                         "RAY_ADDRESS: address \"ray://x:10001\" is the Ray Client address",
		"RAY_ADDRESS=:1 FQ_RAY_IP=fq":                                       "RAY_ADDRESS: address \":1\" has no host",
		"FQ_RAY_IP=fq RAY_PORT=gcs":                                         `RAY_PORT "gcs" needs a port`,
		"FQ_RAY_IP=fq RAY_USE_TLS=True RAY_TLS_SERVER_CERT=c":               "set both",
		"FQ_RAY_IP=fq RAY_USE_TLS=1 RAY_TLS_SERVER_KEY=-----BEGIN-hunter2":  "RAY_TLS_SERVER_KEY must be the path of a file",
		"FQ_RAY_IP=fq RAY_AUTH_MODE=token RAY_AUTH_TOKEN=hunter2\u00e9\x01": "printable ASCII",
	} {
		setEnv(t, strings.Fields(env)...)
		_, err := ConfigFromEnv("")
		require.ErrorContains(t, err, want)
		assert.NotContains(t, err.Error(), "hunter2")
	}
}

func TestAutoIsReadAtEveryAttempt(t *testing.T) {
	dir := t.TempDir()
	record := filepath.Join(dir, "ray", "ray_current_cluster")
	c := newChecker(configFor(t, "auto", "RAY_TMPDIR="+dir))
	requireCause(t, c.attempt(t.Context()), NoClusterRecorded, record+" does not exist")
	writeFile(t, record, "auto")
	requireCause(t, c.attempt(t.Context()), NoClusterRecorded, "holds no address")
	writeFile(t, record, peers.FreeAddress(t))
	requireCause(t, c.attempt(t.Context()), ConnectionRefused, "refused")
	writeFile(t, record, peers.GCS(t, standin.Behaviour{}).Address()+"\r\n")
	result := c.attempt(t.Context())
	require.Nil(t, result.Failure)
	assert.Equal(t, record, result.Address.Source)
}

func TestTokenSources(t *testing.T) {
	gcs := peers.GCS(t, standin.Behaviour{Token: "right"})
	home := t.TempDir()
	writeFile(t, filepath.Join(home, ".ray", "auth_token"), "right")
	right := writeFile(t, filepath.Join(home, "right"), "\r\n  right \r\nsecond line")
	wrong := writeFile(t, filepath.Join(home, "wrong"), "wrong")
	pipe := filepath.Join(home, "pipe")
	require.NoError(t, syscall.Mkfifo(pipe, 0o600))
	check := func(env ...string) Result {
		return Check(t.Context(), configFor(t, gcs.Address(), append([]string{"RAY_AUTH_MODE=Token"}, env...)...))
	}

	assert.Nil(t, check("RAY_AUTH_TOKEN=right\n", "RAY_AUTH_TOKEN_PATH="+wrong).Failure)
	assert.Nil(t, check("RAY_AUTH_TOKEN_PATH="+right).Failure)
	assert.Nil(t, check("HOME="+home).Failure)
	requireCause(t, check("HOME="+home, "RAY_AUTH_TOKEN_PATH="+wrong), TokenRefused, "the token from "+wrong)
	requireCause(t, check("RAY_AUTH_MODE=disabled", "RAY_AUTH_TOKEN=right"), TokenMissing, "wants a token")
	requireCause(t, check(), TokenMissing, ".ray/auth_token")
	for path, want := range map[string]string{
		filepath.Join(home, "absent"): "does not exist",
		home:                          "is not a regular file",
		pipe:                          "is not a regular file",
		writeFile(t, filepath.Join(home, "blank"), " \n"):                             "is empty",
		writeFile(t, filepath.Join(home, "utf16"), "\xff\xfer\x00"):                   "does not hold a token",
		writeFile(t, filepath.Join(home, "huge"), strings.Repeat("x", maxFileSize+1)): "larger than 1 MiB",
	} {
		requireCause(t, check("RAY_AUTH_TOKEN_PATH="+path), FileUnusable, want)
	}
}

func TestTokenIsReadAtEveryAttempt(t *testing.T) {
	path := writeFile(t, filepath.Join(t.TempDir(), "token"), "old")
	c := newChecker(configFor(t, peers.GCS(t, standin.Behaviour{Token: "new"}).Address(), "RAY_AUTH_MODE=token", "RAY_AUTH_TOKEN_PATH="+path))
	requireCause(t, c.attempt(t.Context()), TokenRefused, path)
	writeFile(t, path, "new")
	assert.Nil(t, c.attempt(t.Context()).Failure)
}

func TestFilesAreReadNowAndThenWhileNothingAccepts(t *testing.T) {
	path := writeFile(t, filepath.Join(t.TempDir(), "token"), "token")
	c := newChecker(configFor(t, "10.0.0.1:1", "RAY_AUTH_MODE=token", "RAY_AUTH_TOKEN_PATH="+path))
	c.dial = (&world{firstDial: map[string]time.Duration{}}).dial
	synctest.Test(t, func(t *testing.T) {
		requireCause(t, c.attempt(t.Context()), ConnectionRefused, "refused")
		writeFile(t, path, "")
		requireCause(t, c.attempt(t.Context()), ConnectionRefused, "refused")
		time.Sleep(unusedCredentialsLife)
		requireCause(t, c.attempt(t.Context()), FileUnusable, "is empty")
		writeFile(t, path, "token")
		requireCause(t, c.attempt(t.Context()), ConnectionRefused, "refused")
	})
}

func TestPrintingAConfigHidesTheToken(t *testing.T) {
	config := configFor(t, "host", "RAY_AUTH_MODE=token", "RAY_AUTH_TOKEN=hunter2")
	assert.NotContains(t, fmt.Sprintf("%#v %#v", config, config.token.fixed), "hunter2")
}
