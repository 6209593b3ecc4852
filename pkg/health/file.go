package health

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

const maxFileSize = 1 << 20

var (
	errEmptyFile  = errors.New("is empty")
	errNotRegular = errors.New("is not a regular file")
	errHugeFile   = errors.New("is larger than 1 MiB")
)

// envFile is a file that an environment variable names.
type envFile struct {
	variable, path string
}

func fileFromEnv(variable string) (envFile, error) {
	path := env(variable)
	// The value is not echoed: it may be a key, as PEM or as base64 of PEM.
	if strings.Contains(path, "\n") || strings.Contains(path, "-----BEGIN") || strings.HasPrefix(path, "LS0tLS1CRUdJTi") {
		return envFile{}, fmt.Errorf("%s must be the path of a file, but holds the content of one; mount the file and give its path", variable)
	}
	return envFile{variable, path}, nil
}

func (f envFile) read() ([]byte, *Failure) {
	content, err := readSmallFile(f.path)
	if err != nil {
		return nil, f.unusable(err, fileProblem(f.path, err))
	}
	return content, nil
}

func (f envFile) unusable(err error, problem string) *Failure {
	return failf(FileUnusable, err, "the file %s (%s) %s", f.path, f.variable, problem)
}

func readSmallFile(path string) ([]byte, error) {
	// Without O_NONBLOCK, opening a named pipe would hang.
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		return nil, &fs.PathError{Op: "read", Path: path, Err: errNotRegular}
	}
	content, err := io.ReadAll(io.LimitReader(file, maxFileSize+1))
	switch {
	case err != nil:
		return nil, err
	case len(content) > maxFileSize:
		return nil, &fs.PathError{Op: "read", Path: path, Err: errHugeFile}
	case strings.TrimSpace(string(content)) == "":
		return nil, &fs.PathError{Op: "read", Path: path, Err: errEmptyFile}
	}
	return content, nil
}

// fileProblem finishes the sentence "the file ...".
func fileProblem(path string, err error) string {
	for _, known := range []error{errEmptyFile, errNotRegular, errHugeFile} {
		if errors.Is(err, known) {
			return known.Error()
		}
	}
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return "does not exist"
	case errors.Is(err, fs.ErrPermission):
		return fmt.Sprintf("cannot be read by our UID %d: %s", os.Geteuid(), describeOwner(path))
	}
	return "cannot be read"
}

// describeOwner describes path or, if we may not even look at it, the
// directory that is in the way.
func describeOwner(path string) string {
	for subject := "it"; ; subject = "the directory " + path {
		if info, err := os.Stat(path); err == nil {
			if owner, ok := info.Sys().(*syscall.Stat_t); ok {
				return fmt.Sprintf("%s has owner %d:%d and mode %04o", subject, owner.Uid, owner.Gid, info.Mode().Perm())
			}
		}
		parent := filepath.Dir(path)
		if parent == path {
			return "its owner is unknown"
		}
		path = parent
	}
}
