//go:build suite

package kubernetes

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gcs-waiter/gcs-waiter/test/lab"
)

// kubelet runs one pod's containers with the command, environment, user and
// volumes that the API server stored. Our binary stands for our image, and the
// newest Ray for any other.
type kubelet struct {
	t       *testing.T
	cluster *cluster
	pod     object
	volumes map[string]string
}

// newKubelet resolves headName, and no other name, to loopback.
func (c *cluster) newKubelet(t *testing.T, pod object, headName string) *kubelet {
	k := &kubelet{t, c, pod, map[string]string{}}
	k.volumes["/etc/hosts"] = lab.Write(t, t.TempDir(), "hosts", "127.0.0.1 localhost "+headName+" "+strings.TrimSpace(lab.Shell(t, "/", "uname -n"))+"\n")
	for _, volume := range at[[]any](pod, "spec", "volumes") {
		dir := lab.Dir(t)
		k.volumes[at[string](volume, "name")] = dir
		if name := at[string](volume, "secret", "secretName"); name != "" {
			for key, value := range k.secret(name) {
				lab.Write(t, dir, key, value)
			}
		}
	}
	return k
}

func (k *kubelet) secret(name string) map[string]string {
	values := map[string]string{}
	for key, encoded := range at[object](parse(k.t, k.cluster.kubectl(k.t, "", "get", "secret", name, "-nml", "-ojson"))[0], "data") {
		decoded, err := base64.StdEncoding.DecodeString(encoded.(string))
		require.NoError(k.t, err)
		values[key] = string(decoded)
	}
	return values
}

var reference = regexp.MustCompile(`\$\(\w+\)`)

func expand(s string, env map[string]string) string {
	return reference.ReplaceAllStringFunc(s, func(match string) string { return cmp.Or(env[match[2:len(match)-1]], match) })
}

func (k *kubelet) environment(spec object) map[string]string {
	env := map[string]string{}
	for _, variable := range at[[]any](spec, "env") {
		value := expand(at[string](variable, "value"), env)
		if secret := at[object](variable, "valueFrom", "secretKeyRef"); secret != nil {
			value = k.secret(at[string](secret, "name"))[at[string](secret, "key")]
		}
		switch path := at[string](variable, "valueFrom", "fieldRef", "fieldPath"); {
		case path == "status.podIP":
			value = "127.0.0.1"
		case strings.HasPrefix(path, "metadata.labels["):
			value = at[string](k.pod, "metadata", "labels", strings.Split(path, "'")[1])
		case path != "":
			value = at[string](k.pod, "metadata", strings.TrimPrefix(path, "metadata."))
		}
		env[at[string](variable, "name")] = value
	}
	return env
}

// exec runs command in the named container, or else the container's own.
func (k *kubelet) exec(name string, command []any, extraEnv ...string) *lab.Process {
	spec := container(k.t, k.pod, name)
	box, entrypoint := lab.Container{Mounts: map[string]string{}}, []any{"/gcs-waiter"}
	if spec["image"] != ourImage {
		box, entrypoint = lab.RayVersion(k.t, lab.NewestRay).Container(k.t), nil
	}
	setting := func(name string, fromImage int) int {
		return cmp.Or(at[int](spec, "securityContext", name), at[int](k.pod, "spec", "securityContext", name), fromImage)
	}
	box.User = fmt.Sprint(setting("runAsUser", 1000), ":", setting("runAsGroup", 100))
	box.Mounts["/etc/hosts"] = k.volumes["/etc/hosts"]
	for _, mount := range at[[]any](spec, "volumeMounts") {
		box.Mounts[at[string](mount, "mountPath")] = k.volumes[at[string](mount, "name")]
	}
	env := k.environment(spec)
	for name, value := range env {
		box.Env = append(box.Env, name+"="+value)
	}
	box.Env = append(box.Env, extraEnv...)

	if command == nil {
		if command = at[[]any](spec, "command"); command == nil {
			command = entrypoint
		}
		command = append(command, at[[]any](spec, "args")...)
	}
	var argv []string
	for _, word := range command {
		argv = append(argv, expand(word.(string), env))
	}
	return box.Start(k.t, argv...)
}

func (k *kubelet) start(name string) *lab.Process { return k.exec(name, nil) }

// initialise runs the init containers in order, and returns what they printed.
func (k *kubelet) initialise() (output string) {
	for name := range strings.FieldsSeq(initContainers(k.pod)) {
		output += k.start(name).Exits(0)
	}
	return output
}
