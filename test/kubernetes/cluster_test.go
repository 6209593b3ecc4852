//go:build suite

// Package kubernetes tests deploy/ against a real etcd, API server and KubeRay
// operator. There is no kubelet: kubelet_test.go runs the pods' containers.
package kubernetes

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"github.com/gcs-waiter/gcs-waiter/internal/peers"
	"github.com/gcs-waiter/gcs-waiter/test/lab"
)

func TestMain(m *testing.M) { lab.Main(m) }

// ourImage is the name that the examples use.
const ourImage = "registry.example.com/gcs-waiter:dev"

type cluster struct {
	bin, dir string
}

func startCluster(t *testing.T) *cluster {
	c := &cluster{bin: lab.Tool(t, "kubernetes", "bin") + "/", dir: t.TempDir()}
	etcd, peer, api := "http://"+peers.FreeAddress(t), "http://"+peers.FreeAddress(t), peers.FreeAddress(t)
	lab.Shell(t, c.dir, "openssl genrsa -out sa.key 2048; echo admin-token,admin,1,system:masters >tokens.csv")
	lab.Write(t, c.dir, "kubeconfig", `{"current-context": "c", "contexts": [{"name": "c", "context": {"cluster": "c", "user": "u"}}],
		"clusters": [{"name": "c", "cluster": {"server": "https://`+api+`", "insecure-skip-tls-verify": true}}],
		"users": [{"name": "u", "user": {"token": "admin-token"}}], "apiVersion": "v1", "kind": "Config"}`)
	lab.Start(t, nil, c.bin+"etcd", "--data-dir="+c.dir+"/etcd", "--listen-client-urls="+etcd, "--advertise-client-urls="+etcd, "--listen-peer-urls="+peer)
	lab.Start(t, nil, strings.Fields(fmt.Sprintf(`%skube-apiserver --etcd-servers=%s --secure-port=%s --cert-dir=%[4]s/certs
		--bind-address=127.0.0.1 --advertise-address=127.0.0.1 --endpoint-reconciler-type=none --service-cluster-ip-range=10.0.0.0/24
		--service-account-issuer=https://test --service-account-key-file=%[4]s/sa.key --service-account-signing-key-file=%[4]s/sa.key
		--token-auth-file=%[4]s/tokens.csv --authorization-mode=RBAC
		--feature-gates=MutatingAdmissionPolicy=true --runtime-config=admissionregistration.k8s.io/v1beta1=true`, c.bin, etcd, lab.Port(api), c.dir))...).AwaitPort(api)
	lab.Until(t, "the API server", func() bool {
		_, err := c.try("", "kubectl", "get", "--raw=/readyz")
		return err == nil
	})
	c.kubectl(t, "", "create", "-f", lab.Tool(t, "kuberay", "crds"))
	c.kubectl(t, "", "wait", "--for=condition=Established", "crd", "--all")
	// Helm writes into a chart, so it gets a copy.
	lab.Shell(t, c.dir, "cp -R "+lab.Path("deploy", "charts")+" .")
	c.helm(t, "dependency", "update", "charts/example")
	return c
}

func (c *cluster) env() []string {
	return []string{"KUBECONFIG=" + c.dir + "/kubeconfig", "HOME=" + c.dir}
}

func (c *cluster) try(input, program string, args ...string) (string, error) {
	cmd := exec.Command(c.bin+program, args...)
	cmd.Env, cmd.Dir, cmd.Stdin = c.env(), c.dir, strings.NewReader(input)
	output, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		err = fmt.Errorf("%s %s: %s", program, args, exit.Stderr)
	}
	return string(output), err
}

// kubectl fails on a warning too: that is all that Pod Security gives a Deployment.
func (c *cluster) kubectl(t *testing.T, input string, args ...string) string {
	t.Helper()
	output, err := c.try(input, "kubectl", append(args, "--warnings-as-errors")...)
	require.NoError(t, err)
	return output
}

func (c *cluster) helm(t *testing.T, args ...string) string {
	t.Helper()
	output, err := c.try("", "helm", args...)
	require.NoError(t, err)
	return output
}

func (c *cluster) addNamespace(t *testing.T, name, level string) {
	c.kubectl(t, fmt.Sprintf(`{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": %q, "labels": {
		"pod-security.kubernetes.io/enforce": %q, "pod-security.kubernetes.io/warn": %[2]q}}}`, name, level), "create", "-f-")
	c.kubectl(t, "", "create", "serviceaccount", "default", "-n", name)
}

func (c *cluster) startOperator(t *testing.T, env ...string) *lab.Process {
	return lab.Start(t, append(c.env(), env...), lab.Tool(t, "kuberay", "bin/ray-operator"), "--enable-leader-election=false", "--metrics-addr=0", "--health-probe-bind-address=0")
}

// object is a Kubernetes object, or any part of one.
type object = map[string]any

// at returns the value under a path of keys and indexes, or T's zero value.
func at[T any](value any, path ...any) T {
	for _, step := range path {
		if list, ok := value.([]any); ok {
			value = list[step.(int)]
		} else if fields, ok := value.(object); ok {
			value = fields[step.(string)]
		}
	}
	found, _ := value.(T)
	return found
}

func parse(t *testing.T, documents string) (objects []object) {
	for decoder := yaml.NewDecoder(strings.NewReader(documents)); ; {
		var o object
		err := decoder.Decode(&o)
		if errors.Is(err, io.EOF) {
			return objects
		}
		require.NoError(t, err)
		objects = append(objects, o)
	}
}

func asJSON(t *testing.T, value any) string {
	encoded, err := json.Marshal(value)
	require.NoError(t, err)
	return string(encoded)
}

func clone(t *testing.T, o object) object { return parse(t, asJSON(t, o))[0] }

// admit returns a pod as the API server would store it.
func (c *cluster) admit(t *testing.T, namespace string, template object) object {
	t.Helper()
	pod := object{"apiVersion": "v1", "kind": "Pod", "spec": template["spec"], "metadata": object{"name": "trial", "labels": at[any](template, "metadata", "labels")}}
	return parse(t, c.kubectl(t, asJSON(t, pod), "create", "-n", namespace, "--dry-run=server", "-ojson", "-f-"))[0]
}

// pod waits for the one pod that a label selector matches.
func (c *cluster) pod(t *testing.T, selector string) (pod object) {
	lab.Until(t, "a pod with "+selector, func() bool {
		for _, item := range at[[]any](parse(t, c.kubectl(t, "", "get", "pods", "-nml", "-ojson", "-l", selector))[0], "items") {
			pod = item.(object)
		}
		return pod != nil
	})
	return pod
}

func initContainers(pod object) string {
	var names []string
	for _, container := range at[[]any](pod, "spec", "initContainers") {
		names = append(names, at[string](container, "name"))
	}
	return strings.Join(names, " ")
}

// container finds a container of either kind.
func container(t *testing.T, pod object, name string) object {
	for _, kind := range []string{"initContainers", "containers"} {
		for _, found := range at[[]any](pod, "spec", kind) {
			if at[string](found, "name") == name {
				return found.(object)
			}
		}
	}
	require.FailNow(t, "no container "+name)
	return nil
}
