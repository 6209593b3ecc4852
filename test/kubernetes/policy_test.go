//go:build suite

package kubernetes

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/gcs-waiter/gcs-waiter/test/lab"
)

// testPolicy varies a worker pod that the operator made before the policy was on.
func testPolicy(t *testing.T, c *cluster, stock object) {
	c.addNamespace(t, "open", "privileged")
	c.optIn(t, "open", true, stock)
	wait := func(pod object) object { return container(t, pod, "wait-gcs-ready") }
	admitWith := func(change func(pod object)) (before, after object) {
		before = clone(t, stock)
		change(before)
		return before, c.admit(t, "open", before)
	}

	before, after := admitWith(func(object) {})
	for _, kept := range []string{"image", "imagePullPolicy", "env", "securityContext"} {
		assert.Equal(t, wait(before)[kept], wait(after)[kept], kept)
	}
	assert.Subset(t, wait(after)["volumeMounts"], wait(before)["volumeMounts"])
	assert.Equal(t, at[any](before, "spec", "containers"), at[any](after, "spec", "containers"))
	assert.JSONEq(t, `{"requests": {"cpu": "100m", "memory": "32Mi"}, "limits": {"cpu": "100m", "memory": "32Mi"}}`, asJSON(t, wait(after)["resources"]))
	assert.JSONEq(t, `[{"name": "our-registry"}]`, asJSON(t, at[any](after, "spec", "imagePullSecrets")))
	assert.Equal(t, "Guaranteed", at[string](after, "status", "qosClass"))
	assert.Equal(t, after["spec"], c.admit(t, "open", after)["spec"], "a second pass changes nothing")

	_, after = admitWith(func(pod object) {
		spec := at[object](pod, "spec")
		spec["imagePullSecrets"], spec["securityContext"] = []object{{"name": "theirs"}}, object{"runAsUser": 0}
		spec["automountServiceAccountToken"], spec["volumes"] = false, nil
		wait(pod)["volumeMounts"], at[object](spec, "containers", 0)["volumeMounts"] = nil, nil
		wait(pod)["env"] = []object{{"name": "RAY_ADDRESS", "value": "ray://elsewhere:10001"}}
	})
	assert.JSONEq(t, `[{"name": "theirs"}, {"name": "our-registry"}]`, asJSON(t, at[any](after, "spec", "imagePullSecrets")))
	assert.Equal(t, false, at[any](container(t, after, "gcs-waiter-policy"), "securityContext", "runAsNonRoot"), "the kubelet would refuse true for UID 0")
	assert.Equal(t, []any{"token-head-svc.ml.svc.cluster.local:6379"}, wait(after)["args"])

	script := at[string](wait(stock), "args", 0)
	for name, change := range map[string]func(pod object){
		"a head":            func(pod object) { at[object](pod, "metadata", "labels")["ray.io/node-type"] = "head" },
		"no init container": func(pod object) { delete(at[object](pod, "spec"), "initContainers") },
		"another name":      func(pod object) { wait(pod)["name"] = "mine" },
		"another command":   func(pod object) { wait(pod)["command"] = []string{"sh", "-c"} },
		"no args":           func(pod object) { delete(wait(pod), "args") },
		"does more after":   func(pod object) { wait(pod)["args"] = []string{script + "touch /tmp/done"} },
		"does more inside":  func(pod object) { wait(pod)["args"] = []string{strings.Replace(script, "break", "warm-up; break", 1)} },
		"our volume's name": func(pod object) {
			at[object](pod, "spec")["volumes"] = append(at[[]any](pod, "spec", "volumes"), object{"name": "gcs-waiter-policy", "emptyDir": object{}})
		},
	} {
		before, after := admitWith(change)
		assert.JSONEq(t, asJSON(t, before["spec"]), asJSON(t, after["spec"]), name)
	}

	// A policy that fails at admission must leave the pod as it is.
	c.kubectl(t, "", "patch", "mutatingadmissionpolicy", "gcs-waiter-policy", "--type=json",
		`--patch=[{"op": "replace", "path": "/spec/variables/3/expression", "value": "variables.wait.args[9]"}]`)
	lab.Until(t, "the policy to fail open", func() bool { return initContainers(c.admit(t, "open", stock)) == "wait-gcs-ready" })
	c.helm(t, "uninstall", "gcs-waiter-policy")
}
