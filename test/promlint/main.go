// Command promlint runs Prometheus's linter on standard input, as "promtool
// check metrics" does. It is a module of its own to keep that dependency out of ours.
package main

import (
	"log"
	"os"

	"github.com/prometheus/client_golang/prometheus/testutil/promlint"
)

func main() {
	problems, err := promlint.New(os.Stdin).Lint()
	if err != nil || len(problems) > 0 {
		log.Fatalln(err, problems)
	}
}
