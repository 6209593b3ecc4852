//go:build suite

package kubernetes

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gcs-waiter/gcs-waiter/internal/peers"
	"github.com/gcs-waiter/gcs-waiter/test/lab"
)

// get returns the status and the body.
func get(t *testing.T, url string) string {
	response, err := (&http.Client{Timeout: lab.Patience}).Get(url)
	require.NoError(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	return fmt.Sprint(response.StatusCode, " ", string(body))
}

func TestWithoutKubeRay(t *testing.T) {
	c, withImage := startCluster(t), "--set=gcs-waiter.image="+ourImage
	c.addNamespace(t, "ml", "restricted")
	c.kubectl(t, "", "apply", "-nml", "-f", lab.Path("deploy/examples/deployment.yaml"))
	c.helm(t, "install", "ray", "charts/example", "-nml", withImage)
	kubeletOf := func(deployment string) *kubelet {
		template := at[object](parse(t, c.kubectl(t, "", "get", "deployment", deployment, "-nml", "-ojson"))[0], "spec", "template")
		return c.newKubelet(t, c.admit(t, "ml", template), "ray-head")
	}
	head, plain, withInit, withSidecar := kubeletOf("ray-head"), kubeletOf("ray-workers"), kubeletOf("ray-workers-init"), kubeletOf("ray-workers-sidecar")

	assert.Equal(t, "pull-ray-image gcs-waiter", initContainers(plain.pod))
	assert.Equal(t, "pull-ray-image gcs-waiter", initContainers(withInit.pod))
	assert.Equal(t, "pull-ray-image gcs-waiter-sidecar", initContainers(withSidecar.pod))
	assert.Empty(t, initContainers(head.pod))
	gate, onHead := container(t, withSidecar.pod, "gcs-waiter-sidecar"), container(t, head.pod, "gcs-waiter-sidecar")
	assert.Equal(t, "Always", gate["restartPolicy"])
	assert.Equal(t, 24*3600, at[int](gate, "startupProbe", "periodSeconds")*at[int](gate, "startupProbe", "failureThreshold"))
	assert.Equal(t, []any{nil, nil, nil}, []any{gate["readinessProbe"], onHead["readinessProbe"], onHead["startupProbe"]})

	listen := fmt.Sprint("127.0.0.1:", at[int](gate, "ports", 0, "containerPort"))
	probe := func(kind string) string { return get(t, "http://"+listen+at[string](gate, kind, "httpGet", "path")) }
	sidecar := withSidecar.start("gcs-waiter-sidecar").Await("Waiting for GCS")
	assert.Contains(t, probe("livenessProbe"), "200 ")
	assert.Contains(t, probe("startupProbe"), "503 not ready: connection_refused")
	head.start("ray")
	sidecar.Await("GCS is ready.")
	assert.Contains(t, probe("startupProbe"), "200 ")
	sidecar.Signal(syscall.SIGTERM)
	sidecar.Exits(0)
	head.start("gcs-waiter-sidecar").Await("GCS is ready.")
	assert.Equal(t, "GCS is ready.\n", plain.initialise())
	assert.Equal(t, "GCS is ready.\n", withInit.initialise())

	t.Run("job", func(t *testing.T) {
		created := parse(t, c.kubectl(t, "", "create", "-nml", "-ojson", "-f", lab.Path("deploy/examples/job.yaml")))[0]
		job := c.newKubelet(t, c.admit(t, "ml", at[object](created, "spec", "template")), "ray-head")
		waiter := job.start("gcs-waiter").Await("1 of 3 nodes")
		for range 2 {
			plain.start("ray-worker").Await(lab.RayStarted)
		}
		assert.Contains(t, waiter.Exits(0), "Cluster is ready: 3 of 3 nodes.")
		job.start("main").Exits(0)
	})

	t.Run("values", func(t *testing.T) {
		const awkward = "--faq-url=a: b\n- {c} #\"d\""
		values := lab.Write(t, t.TempDir(), "values.json", asJSON(t, object{"gcs-waiter": object{
			"args": []string{awkward}, "env": []object{{"name": "RAY_USE_TLS", "value": "1"}}, "sidecar": object{"readinessProbe": true, "port": 9000},
		}}))
		rendered := c.helm(t, "template", "other", "charts/example", withImage, "-f", values)
		c.kubectl(t, rendered, "create", "-nml", "--dry-run=server", "-f-")
		assert.Equal(t, 1, strings.Count(rendered, "readinessProbe"), "on the worker alone")
		objects := parse(t, rendered)
		gate := container(t, at[object](objects[len(objects)-1], "spec", "template"), "gcs-waiter-sidecar")
		assert.Equal(t, []any{"serve", "--listen=:9000", "--address=other-head:6379", awkward}, gate["args"])
		assert.Equal(t, "1", at[string](gate, "env", 0, "value"))

		for _, bad := range [][3]string{
			{"example", "gcs-waiter.image=", "set gcs-waiter.image"},
			{"example", "gcs-waiter.sidecar.port=80", "port"},
			{"example", "gcs-waiter.sidecar.startupHours=0", "startupHours"},
			{"example", "gcs-waiter.imagePullPolcy=Always", "imagePullPolcy"},
			{"gcs-waiter-policy", "image=", "set image"},
			{"gcs-waiter-policy", `image=a"b`, "image"},
			{"gcs-waiter-policy", "resources.wait.memory=lots", "memory"},
		} {
			_, err := c.try("", "helm", "template", "charts/"+bad[0], "--kube-version=1.34.0", "--set="+bad[1])
			require.Error(t, err, bad[1])
			assert.Contains(t, strings.SplitN(err.Error(), "Error:", 2)[1], bad[2])
		}
	})
}

func TestTheSidecarAnswersWhileEverythingHangs(t *testing.T) {
	address, listen, dns := peers.FreeAddress(t), peers.FreeAddress(t), lab.StartDNS(t)
	gcs := lab.RayVersion(t, lab.NewestRay).StartGCS(t, address)
	dns.Set("head.ml.svc.cluster.local", "127.0.0.1")
	serve := func(listen string, args ...string) *lab.Process {
		return dns.Pod(t).Start(t, append([]string{"/gcs-waiter", "serve", "head:" + lab.Port(address), "--listen=" + listen}, args...)...).AwaitPort(listen)
	}
	serve(listen, "--attempt-timeout=1").Await("GCS is ready.")
	awaitCause := func(cause string) {
		lab.Until(t, cause, func() bool { return strings.HasPrefix(get(t, "http://"+listen+"/readyz"), "503 not ready: "+cause) })
		assert.Equal(t, "200 ok\n", get(t, "http://"+listen+"/livez"))
	}
	gcs.Signal(syscall.SIGSTOP)
	awaitCause("no_answer")

	// This one's attempt lasts for as long as the test.
	stuck := peers.FreeAddress(t)
	serve(stuck, "--attempt-timeout=1h")
	time.Sleep(time.Second)
	dns.Silent.Store(true)
	awaitCause("dns_unavailable")
	assert.Equal(t, "200 ok\n", get(t, "http://"+stuck+"/livez"))
	assert.Contains(t, get(t, "http://"+stuck+"/readyz"), "503 not ready: starting")

	page := strings.TrimPrefix(get(t, "http://"+listen+"/metrics"), "200 ")
	assert.Regexp(t, `failures_total\{cause="no_answer"\} [1-9]`, page)
	lint := func(page string) *lab.Process {
		return lab.Start(t, nil, "sh", "-c", `"$0" <"$1"`, lab.Tool(t, "promlint", "bin/promlint"), lab.Write(t, t.TempDir(), "page", page))
	}
	lint(page).Exits(0)
	lint(strings.ReplaceAll(page, "_total", "")).Exits(1)
}
