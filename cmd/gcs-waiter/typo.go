package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"
)

// catchMistypedCommand keeps "gcs-waiter chekc" from waiting forever for a host
// of that name. Cobra's own suggestions are too loose: they take "head" for "help".
func catchMistypedCommand(root *cobra.Command, args []string) error {
	if len(args) == 0 || strings.ContainsAny(args[0], ".:") {
		return nil
	}
	word := args[0]
	for _, command := range root.Commands() {
		if withinOneSlip(strings.ToLower(word), command.Name()) {
			return fmt.Errorf("unknown command %q; did you mean %q? For a host of that name, add the port: %s:6379", word, command.Name(), word)
		}
	}
	return nil
}

// withinOneSlip allows one letter added, dropped or changed, or two swapped.
func withinOneSlip(a, b string) bool {
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for a != "" && b != "" && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	swapped := len(a) == 2 && len(b) == 2 && a[0] == b[1] && a[1] == b[0]
	return swapped || max(len(a), len(b)) <= 1
}
