// Command demo runs the gcs-waiter binary that it is given against a stand-in
// GCS that starts late.
package main

import (
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/gcs-waiter/gcs-waiter/internal/standin"
)

const startsAfter = 9 * time.Second

func main() {
	if len(os.Args) != 2 {
		fmt.Fprintln(os.Stderr, "usage: demo PATH-OF-GCS-WAITER")
		os.Exit(2)
	}
	if err := demo(os.Args[1]); err != nil {
		fmt.Fprintln(os.Stderr, "demo:", err)
		os.Exit(1)
	}
}

func demo(binary string) error {
	reserved, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	address := reserved.Addr().String()
	reserved.Close()

	fmt.Printf("# A stand-in GCS (not Ray) starts in %s. Errors are held for 6s in place of 120s.\n", startsAfter)
	time.AfterFunc(startsAfter, func() {
		listener, err := net.Listen("tcp", address)
		if err != nil {
			fmt.Fprintln(os.Stderr, "demo:", err)
			return
		}
		standin.Start(listener, standin.Behaviour{})
	})
	if err := show(binary, address, "--threshold", "6s", "--timeout", "30s"); err != nil {
		return err
	}
	return show(binary, "check", address)
}

func show(binary string, args ...string) error {
	fmt.Println("$ gcs-waiter", strings.Join(args, " "))
	cmd := exec.Command(binary, args...)
	// A pipe gets the log that a pod would have, and the user's Ray settings stay out.
	pipe := struct{ io.Writer }{os.Stdout}
	cmd.Stdout, cmd.Stderr, cmd.Env = pipe, pipe, []string{}
	return cmd.Run()
}
