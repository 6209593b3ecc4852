//go:build suite

// Package image builds the Dockerfile with buildah, and runs the result.
package image

import (
	"debug/elf"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gcs-waiter/gcs-waiter/test/lab"
)

func TestMain(m *testing.M) { lab.Main(m) }

func TestImage(t *testing.T) {
	const name = "localhost/gcs-waiter:test"
	dir := t.TempDir()
	storage := lab.Write(t, dir, "storage.conf", fmt.Sprintf("[storage]\ndriver = \"vfs\"\ngraphroot = \"%s/graph\"\nrunroot = \"%[1]s/run\"\n", dir))
	env := append(os.Environ(), "CONTAINERS_STORAGE_CONF="+storage, "BUILDAH_ISOLATION=chroot", "ENGINE=buildah")
	sh := func(script string) string {
		t.Helper()
		return strings.TrimSpace(lab.Start(t, env, "sh", "-ec", script).Exits(0))
	}

	// There is no registry, so an image that borrows this machine's Go stands in for golang.
	sh(`c=$(buildah from scratch); ln -s usr/bin usr/lib usr/lib64 "$(buildah mount $c)"; mkdir -m 1777 "$(buildah mount $c)/tmp"
		buildah config --env PATH=/goroot/bin:/usr/bin --env GOCACHE=/cache --env GOMODCACHE=/modules --env GOPROXY=off $c
		buildah commit -q $c localhost/builder`)
	sh(`export BUILD_FLAGS="--pull-never --build-context docker.io/library/golang:1.26=container-image://localhost/builder \
			-v /usr:/usr:ro -v $(go env GOROOT):/goroot:ro -v $(go env GOCACHE):/cache -v $(go env GOMODCACHE):/modules"
		make -C ` + lab.Path() + " image VERSION=v0.0.1-test IMAGE=" + name)

	var index struct {
		Manifests []struct {
			Digest   string
			Platform struct{ Architecture string }
		}
	}
	require.NoError(t, json.Unmarshal([]byte(sh("buildah manifest inspect "+name)), &index))
	machines, containers := map[string]elf.Machine{}, map[string]string{}
	for _, manifest := range index.Manifests {
		arch := manifest.Platform.Architecture
		containers[arch] = sh("buildah from -q --pull-never --arch " + arch + " " + name)
		var image struct {
			OCIv1 struct {
				Config struct {
					User       string
					Entrypoint []string
					Labels     map[string]string
				}
			}
		}
		require.NoError(t, json.Unmarshal([]byte(sh("buildah inspect "+containers[arch])), &image))
		assert.Equal(t, "1000:100", image.OCIv1.Config.User)
		assert.Equal(t, []string{"/gcs-waiter"}, image.OCIv1.Config.Entrypoint)
		assert.Equal(t, "v0.0.1-test", image.OCIv1.Config.Labels["org.opencontainers.image.version"])

		root := sh("buildah mount " + containers[arch])
		assert.Equal(t, "gcs-waiter", sh("ls -A "+root))
		binary, err := elf.Open(filepath.Join(root, "gcs-waiter"))
		require.NoError(t, err)
		machines[arch] = binary.Machine
		binary.Close()
	}
	assert.Equal(t, map[string]elf.Machine{"amd64": elf.EM_X86_64, "arm64": elf.EM_AARCH64}, machines)

	volume := lab.Dir(t)
	run := "buildah run --cap-drop=all -v " + volume + ":/volume " + containers[runtime.GOARCH] + " -- /gcs-waiter "
	assert.Equal(t, "gcs-waiter version v0.0.1-test", sh(run+"--version"))
	assert.Equal(t, "GCS is ready.", sh(run+"--timeout=60 "+lab.RayVersion(t, lab.NewestRay).GCS(t)))
	sh(run + "install /volume")
	assert.Equal(t, "1000:100 755", sh("stat -c '%u:%g %a' "+volume+"/gcs-waiter"))

	// The line that docs/kubernetes.md gives for people's own images.
	lab.Write(t, volume, "Dockerfile", "FROM scratch\nCOPY --from="+name+" /gcs-waiter /usr/local/bin/gcs-waiter\n")
	assert.Contains(t, sh("buildah build -q --pull-never -t localhost/theirs "+volume+"; buildah run $(buildah from localhost/theirs) -- /usr/local/bin/gcs-waiter version"), "v0.0.1-test")
}
