// Package launch replaces this process with a command, as a shell's exec does.
package launch

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
)

// The two kinds of error, which a shell reports as exit codes 127 and 126.
var (
	ErrNotFound  = errors.New("not found")
	ErrCannotRun = errors.New("cannot be run")
)

// Command is a program that was found and looks runnable.
type Command struct {
	path string
	args []string
}

// Find looks args[0] up on PATH, so that a mistake shows before a long wait.
func Find(args []string) (*Command, error) {
	name := args[0]
	path, err := exec.LookPath(name)
	// Like a shell, honour a relative directory that the user put on PATH.
	if errors.Is(err, exec.ErrDot) {
		err = nil
	}
	switch {
	case err == nil:
		if problem := inspect(path); problem != "" {
			return nil, fmt.Errorf("command %q %w: %s", name, ErrCannotRun, problem)
		}
		return &Command{path, args}, nil
	case errors.Is(err, exec.ErrNotFound) && !isOnPath(name), errors.Is(err, fs.ErrNotExist):
		hint := "give its full path, or check PATH"
		if strings.Contains(name, " ") {
			hint = "no shell runs it, so give each word as its own argument"
		}
		return nil, fmt.Errorf("command %q %w; %s", name, ErrNotFound, hint)
	}
	return nil, fmt.Errorf("command %q %w: it is not a file that UID %d may execute; see its mode", name, ErrCannotRun, os.Geteuid())
}

// Exec returns only if it fails.
func (c *Command) Exec() error {
	err := syscall.Exec(c.path, c.args, os.Environ()) //nolint:gosec // Running the user's command is the job.
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("command %q, or the loader that it needs, is %w", c.args[0], ErrNotFound)
	}
	return fmt.Errorf("command %q %w: %w", c.args[0], ErrCannotRun, err)
}

// isOnPath finds the files that LookPath passes over for not being executable.
func isOnPath(name string) bool {
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		if info, err := os.Stat(filepath.Join(dir, name)); err == nil && !info.IsDir() {
			return true
		}
	}
	return false
}

// inspect says why the kernel would refuse an executable file, if we can tell.
func inspect(path string) (problem string) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return "it is not a regular file"
	}
	file, err := os.Open(path)
	if err != nil {
		return "" // it may be executable without being readable
	}
	defer file.Close()
	head := make([]byte, 256)
	n, _ := file.Read(head)
	head = head[:n]

	line, isScript := bytes.CutPrefix(head, []byte("#!"))
	if !isScript {
		if bytes.IndexByte(head, 0) < 0 {
			return "it is text that does not start with #!; add that line, or run it through a shell"
		}
		return ""
	}
	line, _, _ = bytes.Cut(line, []byte("\n"))
	words := strings.FieldsFunc(string(line), func(r rune) bool { return r == ' ' || r == '\t' })
	switch {
	case len(words) == 0:
		return "its #! line names no interpreter"
	case len(words) <= 2 && bytes.HasSuffix(line, []byte("\r")):
		return "it has Windows line endings; save it with Unix ones"
	}
	if _, err := os.Stat(words[0]); err != nil {
		return fmt.Sprintf("its interpreter %q does not exist", words[0])
	}
	return ""
}
