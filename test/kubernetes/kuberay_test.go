//go:build suite

package kubernetes

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gcs-waiter/gcs-waiter/test/lab"
)

// example is a RayCluster of ours. It gets a second worker group, "stock",
// which is the same without gcs-waiter: what the policy is for.
type example struct {
	name, port string
	manifest   object
	// own is the init containers of the example's workers.
	own string
}

func loadExamples(t *testing.T) []example {
	load := func(file, port string) object {
		return parse(t, strings.ReplaceAll(lab.Read(t, lab.Path("deploy", file)), "6379", port))[0]
	}
	otherPort := load("examples/raycluster.yaml", "6390")
	at[object](otherPort, "metadata")["name"] = "port"

	// KubeRay's chart copies these three values into the pod as they are.
	chart, values := load("examples/raycluster.yaml", "6379"), load("kuberay-values.yaml", "6379")
	at[object](chart, "metadata")["name"] = "values"
	pod := at[object](chart, "spec", "workerGroupSpecs", 0, "template", "spec")
	pod["initContainers"], pod["securityContext"] = at[any](values, "worker", "initContainers"), at[any](values, "worker", "podSecurityContext")
	at[object](pod, "containers", 0)["securityContext"] = at[any](values, "worker", "securityContext")
	assert.Equal(t, at[string](values, "image", "repository")+":"+at[string](values, "image", "tag"), at[string](pod, "initContainers", 0, "image"))

	return []example{
		{"plain", "6379", load("examples/raycluster.yaml", "6379"), "pull-ray-image gcs-waiter"},
		{"port", "6390", otherPort, "pull-ray-image gcs-waiter"},
		{"values", "6379", chart, "pull-ray-image gcs-waiter"},
		{"tls", "6379", load("examples/raycluster-tls.yaml", "6379"), "pull-ray-image make-certificate gcs-waiter"},
		{"token", "6379", load("examples/raycluster-token.yaml", "6379"), "pull-ray-image gcs-waiter"},
		{"mesh", "6379", load("examples/raycluster-mesh.yaml", "6379"), "install-gcs-waiter"},
	}
}

func (e example) headName() string { return e.name + "-head-svc.ml.svc.cluster.local" }

func (e example) create(t *testing.T, c *cluster) {
	spec := at[object](e.manifest, "spec")
	stock := clone(t, at[object](spec, "workerGroupSpecs", 0))
	stock["groupName"] = "stock"
	pod := at[object](stock, "template", "spec")
	pod["initContainers"] = slices.DeleteFunc(at[[]any](pod, "initContainers"), func(c any) bool { return at[string](c, "name") != "make-certificate" })
	spec["workerGroupSpecs"] = append(at[[]any](spec, "workerGroupSpecs"), stock)
	c.kubectl(t, asJSON(t, e.manifest), "create", "-nml", "-f-")
}

// A step of adoption. injected is the init containers that it adds to every worker.
type step struct {
	name, operator string
	policy         bool
	injected       string
}

var steps = []step{
	{"as installed", "ENABLE_INIT_CONTAINER_INJECTION=true", false, " wait-gcs-ready"},
	{"policy", "ENABLE_INIT_CONTAINER_INJECTION=true", true, " gcs-waiter-policy wait-gcs-ready"},
	{"policy, login shell", "ENABLE_LOGIN_SHELL=true", true, " gcs-waiter-policy wait-gcs-ready"},
	{"policy, injection off", "ENABLE_INIT_CONTAINER_INJECTION=false", true, ""},
	{"injection off", "ENABLE_INIT_CONTAINER_INJECTION=false", false, ""},
}

// optIn labels a namespace, and waits until the API server acts on that.
func (c *cluster) optIn(t *testing.T, namespace string, on bool, stock object) {
	c.kubectl(t, "", "label", "--overwrite", "namespace", namespace, map[bool]string{true: "gcs-waiter=enabled", false: "gcs-waiter=no"}[on])
	lab.Until(t, "the policy", func() bool {
		return strings.Contains(initContainers(c.admit(t, namespace, stock)), "gcs-waiter-policy") == on
	})
}

func TestKubeRay(t *testing.T) {
	c, examples := startCluster(t), loadExamples(t)
	c.addNamespace(t, "ml", "restricted")
	ca := string(lab.NewCA(t, "ray"))
	c.kubectl(t, "", "create", "secret", "generic", "ray-ca", "-nml", "--from-file="+ca+"/ca.crt", "--from-file="+ca+"/ca.key")
	c.helm(t, "install", "gcs-waiter-policy", "charts/gcs-waiter-policy", "--set=image="+ourImage, "--set=imagePullSecret=our-registry")
	for _, e := range examples {
		e.create(t, c)
	}

	// workers holds the pod that the operator made for each step, example and group.
	workers := map[[3]string]object{}
	for i, s := range steps {
		if i > 0 {
			c.optIn(t, "ml", s.policy, workers[[3]string{steps[0].name, "plain", "stock"}])
		}
		c.kubectl(t, "", "delete", "pods", "-nml", "-l", "ray.io/node-type=worker", "--wait=false")
		operator := c.startOperator(t, s.operator)
		for _, e := range examples {
			for _, group := range []string{"workers", "stock"} {
				workers[[3]string{s.name, e.name, group}] = c.pod(t, "ray.io/cluster="+e.name+",ray.io/group="+group)
			}
			assert.Equal(t, e.own+s.injected, initContainers(workers[[3]string{s.name, e.name, "workers"}]), s.name)
		}
		operator.Kill()
	}

	t.Run("policy", func(t *testing.T) {
		testPolicy(t, c, workers[[3]string{"as installed", "token", "stock"}])
	})
	for _, e := range examples {
		t.Run(e.name, func(t *testing.T) {
			head := c.newKubelet(t, c.pod(t, "ray.io/node-type=head,ray.io/cluster="+e.name), e.headName())
			worker := func(step, group string) *kubelet {
				return c.newKubelet(t, workers[[3]string{step, e.name, group}], e.headName())
			}
			if e.name == "mesh" {
				testMesh(t, head, worker("injection off", "workers"))
				return
			}
			head.initialise()
			head.start("ray-head").Await(lab.RayStarted)
			for _, s := range steps {
				waits := strings.Count(s.injected, "wait-gcs-ready")
				assert.Equal(t, waits+1, strings.Count(worker(s.name, "workers").initialise(), "GCS is ready.\n"), s.name)
			}
			for _, step := range []string{"policy", "policy, login shell"} {
				stock := worker(step, "stock")
				assert.Regexp(t, `Installed /.gcs-waiter/gcs-waiter\nGCS is ready.\n\z`, stock.initialise())
				assert.Regexp(t, "^(exec /.gcs-waiter/gcs-waiter )?"+e.headName()+":"+e.port+"$", at[string](container(t, stock.pod, "wait-gcs-ready"), "args", 0))
				if e.name == "tls" {
					assert.Equal(t, "1000 600\n", lab.Shell(t, stock.volumes["tls"], "stat -c '%u %a' tls.key"))
				}
			}
		})
	}
}

func testMesh(t *testing.T, head, worker *kubelet) {
	worker.initialise()
	probe := at[object](container(t, worker.pod, "ray-worker"), "startupProbe")
	assert.GreaterOrEqual(t, at[int](probe, "periodSeconds")*at[int](probe, "failureThreshold"), 6*3600)
	worker.exec("ray-worker", at[[]any](probe, "exec", "command")).Exits(1)
	failed := worker.exec("ray-worker", nil, "GCS_WAITER_TIMEOUT=1").Exits(1)
	assert.Regexp(t, `Gave up.*\n\z`, failed, "Ray must not start")

	ray := worker.start("ray-worker").Await("Waiting for GCS")
	head.start("ray-head")
	ray.Await(lab.RayStarted)
	worker.exec("ray-worker", at[[]any](probe, "exec", "command")).Exits(0)
	require.Contains(t, lab.Waiter(t, nil, "127.0.0.1", "--min-resource=GPU=2", "--timeout=60").Exits(0), "2 of 2 GPU")
}
