// Package install copies the running binary, for an image that has no cp.
package install

import (
	"errors"
	"io"
	"os"
	"path/filepath"
)

// Self copies the running binary to dir/gcs-waiter and returns that path. The
// file appears whole or not at all, also over a copy that is running.
func Self(dir string) (string, error) {
	source, err := openSelf()
	if err != nil {
		return "", err
	}
	defer source.Close()

	// The container that runs the copy may have another UID.
	const anyoneRuns = 0o755
	if err := os.MkdirAll(dir, anyoneRuns); err != nil {
		return "", err
	}
	draft, err := os.CreateTemp(dir, ".gcs-waiter-*")
	if err != nil {
		return "", err
	}
	defer os.Remove(draft.Name())
	_, err = io.Copy(draft, source)
	if err := errors.Join(err, draft.Chmod(anyoneRuns), draft.Sync(), draft.Close()); err != nil {
		return "", err
	}
	target := filepath.Join(dir, "gcs-waiter")
	return target, os.Rename(draft.Name(), target)
}

func openSelf() (*os.File, error) {
	path, err := os.Executable()
	if err != nil {
		// Without /proc, the path that we were started by is the best there is.
		if path = os.Args[0]; !filepath.IsAbs(path) {
			return nil, err
		}
	}
	return os.Open(path)
}
