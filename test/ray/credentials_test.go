//go:build suite

package ray

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/gcs-waiter/gcs-waiter/test/lab"
)

func TestMutualTLS(t *testing.T) {
	ca := lab.NewCA(t, "*.ray.test")
	good := ca.Issue(t, lab.Request{})
	negative := ca.Issue(t, lab.Request{Signing: "-set_serial -5"})
	unconstrained := lab.NewCA(t, "old", "subjectKeyIdentifier=hash", "keyUsage=keyCertSign").Issue(t, lab.Request{})
	stranger := lab.NewCA(t, "stranger").Issue(t, lab.Request{})
	kinds := map[string]struct {
		server, client lab.Identity
		refusal        string
	}{
		"as in the guides":     {server: good, client: good},
		"common name only":     {server: ca.Issue(t, lab.Request{CommonName: "localhost", Names: "none"}), client: good},
		"negative serial":      {server: negative, client: negative},
		"SHA-1":                {ca.Issue(t, lab.Request{Signing: "-sha1"}), good, "signed with SHA-1"},
		"no basic constraints": {unconstrained, unconstrained, "no basic constraints"},
	}

	onEveryVersion(t, func(t *testing.T, ray lab.Ray) {
		t.Parallel()
		for name, kind := range kinds {
			t.Run(name, func(t *testing.T) {
				address := "localhost:" + lab.Port(ray.GCS(t, kind.server.Env()...))
				verdict := lab.Check(t, kind.client.Env(), address)
				if kind.refusal != "" {
					assert.Equal(t, "tls_certificate_refused", verdict.Cause)
					assert.Contains(t, verdict.Statement, kind.refusal)
					assert.Contains(t, verdict.Hint, "--tls-skip-verify")
					verdict = lab.Check(t, kind.client.Env(), address, "--tls-skip-verify")
				}
				assert.True(t, verdict.Ready, verdict)
			})
		}

		address := ray.GCS(t, good.Env()...)
		assert.Equal(t, "tls_required", lab.Check(t, nil, address).Cause)
		assert.Equal(t, "tls_not_offered", lab.Check(t, good.Env(), ray.GCS(t)).Cause)
		assert.Equal(t, "tls_client_refused", lab.Check(t, good.Env()[:2], address).Cause)
		assert.Equal(t, "tls_client_refused", lab.Check(t, slices.Concat(good.Env()[:2], stranger.Env()[2:]), address).Cause)
		byOtherIP := "127.0.0.9:" + lab.Port(address)
		assert.Equal(t, "tls_name_mismatch", lab.Check(t, good.Env(), byOtherIP).Cause)
		assert.True(t, lab.Check(t, good.Env(), byOtherIP, "--tls-server-name=localhost", "--min-resource=GPU=0").Ready)
	})
}

func TestTokens(t *testing.T) {
	address := lab.RayVersion(t, lab.NewestRay).GCS(t, lab.TokenEnv("hunter2")...)
	assert.True(t, lab.Check(t, lab.TokenEnv("hunter2"), address, "--min-resource=GPU=0").Ready)

	// The file is late, then wrong, then right.
	dir := lab.Dir(t)
	waiter := lab.Waiter(t, []string{"RAY_AUTH_MODE=TOKEN", "RAY_AUTH_TOKEN_PATH=" + dir + "/token"}, address, "--verbose").Await("does not exist")
	lab.Write(t, dir, "token", "hunter1")
	waiter.Await("refused the token")
	lab.Write(t, dir, "token", "\nhunter2\r\n")
	assert.NotContains(t, waiter.Exits(0), "hunter")

	projected := lab.Container{
		Mounts: map[string]string{"/var/run/secrets/ray.io/serviceaccount": dir},
		Env:    []string{"RAY_AUTH_MODE=token", "RAY_ENABLE_K8S_TOKEN_AUTH=true"},
	}
	projected.Start(t, "/gcs-waiter", "check", address).Exits(0)

	// A Ray that knows no tokens ignores ours.
	onEveryVersion(t, func(t *testing.T, ray lab.Ray) {
		assert.True(t, lab.Check(t, lab.TokenEnv("hunter2"), ray.GCS(t)).Ready)
	})
}
