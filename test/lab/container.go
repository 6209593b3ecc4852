package lab

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
)

// Container runs a command in a root file system of its own. By default that
// is like our image: read-only, with nothing but /gcs-waiter and /proc.
type Container struct {
	// System adds this machine's /usr and a /tmp, for programs that need them.
	System bool
	// Mounts maps a path inside to a file or directory outside.
	Mounts map[string]string
	// User is UID:GID. The default is 1000:100, as in Ray's images and ours.
	User string
	Env  []string
	// PID1 makes the command the first process of a PID namespace. Its ID
	// outside is then Process.Child.
	PID1 bool
}

// Start runs argv in the container.
func (c Container) Start(t testing.TB, argv ...string) *Process {
	root := t.TempDir()
	script := []string{
		"set -e", "mount -t tmpfs -o mode=755 root " + quote(root), "cd " + quote(root),
		`bind() { if [ -d "$1" ]; then mkdir -p ".$2"; else mkdir -p "$(dirname ".$2")"; touch ".$2"; fi; mount --bind "$1" ".$2"; }`,
		"mkdir proc", "mount -t proc proc proc",
	}
	mounts := map[string]string{"/gcs-waiter": Binary}
	if c.System {
		script = append(script,
			"bind /usr /usr", "mount -o remount,bind,ro usr", "ln -s usr/bin usr/sbin usr/lib usr/lib64 .",
			"mkdir sys dev etc", "mount -t sysfs -o ro sys sys", "mkdir -m 1777 tmp dev/shm", "mount -t tmpfs shm dev/shm",
			"ln -s /proc/self/fd dev/fd", "cp -a /etc/alternatives etc",
			`printf 'root:x:0:0::/tmp:/bin/sh\nray:x:1000:100::/tmp:/bin/sh\n' >etc/passwd`, `echo "127.0.0.1 localhost $(uname -n)" >etc/hosts`)
		mounts = map[string]string{"/dev/null": "/dev/null", "/dev/urandom": "/dev/urandom"}
	}
	maps.Copy(mounts, c.Mounts)
	for _, inside := range slices.Sorted(maps.Keys(mounts)) {
		script = append(script, "bind "+quote(mounts[inside])+" "+quote(inside))
	}
	if !c.System {
		script = append(script, "mount -o remount,ro "+quote(root))
	}
	if c.User == "" {
		c.User = "1000:100"
	}
	script = append(script, fmt.Sprintf(`exec env -i %s "$(command -v chroot)" --userspec=%s . "$@"`, quote(c.Env...), c.User))

	unshare := []string{"unshare", "--mount"}
	if c.PID1 {
		unshare = append(unshare, "--pid", "--fork", "--kill-child")
	}
	return Start(t, SystemEnv, slices.Concat(unshare, []string{"sh", "-c", strings.Join(script, "\n"), "container"}, argv)...)
}

// SystemEnv is enough of an environment for the system's own programs.
var SystemEnv = []string{"PATH=/usr/sbin:/usr/bin:/sbin:/bin"}

// Shell runs a script that must succeed, and returns its output.
func Shell(t testing.TB, dir, script string) string {
	t.Helper()
	return Start(t, SystemEnv, "sh", "-ec", "cd "+quote(dir)+"\n"+script).Exits(0)
}

func quote(words ...string) string {
	var quoted []string
	for _, word := range words {
		quoted = append(quoted, "'"+strings.ReplaceAll(word, "'", `'\''`)+"'")
	}
	return strings.Join(quoted, " ")
}
