package main

import (
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gcs-waiter/gcs-waiter/pkg/health"
)

// readAll returns the files that match patterns, from the top of the project.
func readAll(t *testing.T, patterns ...string) string {
	var all strings.Builder
	for _, pattern := range patterns {
		paths, _ := filepath.Glob(filepath.Join("..", "..", pattern))
		require.NotEmpty(t, paths, pattern)
		for _, path := range paths {
			content, err := os.ReadFile(path)
			require.NoError(t, err)
			if !strings.HasSuffix(path, "_test.go") {
				all.Write(content)
			}
		}
	}
	return all.String()
}

// matches returns the first group of every match, sorted and without repeats.
func matches(pattern, in string) []string {
	var found []string
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(in, -1) {
		found = append(found, match[1])
	}
	slices.Sort(found)
	return slices.Compact(found)
}

func referenceSection(t *testing.T, heading string) string {
	_, section, found := strings.Cut(readAll(t, "docs/reference.md"), "# "+heading+"\n")
	require.True(t, found, heading)
	section, _, _ = strings.Cut(section, "\n#")
	return section
}

func firstColumn(t *testing.T, heading string) []string {
	return matches("(?m)^\\| `([^` ]+)", referenceSection(t, heading))
}

func TestReferenceListsEveryFlag(t *testing.T) {
	root := newRootCommand(newSettings())
	commandsOf, flags := map[string][]string{}, map[string]*pflag.Flag{}
	for _, cmd := range append([]*cobra.Command{root}, root.Commands()...) {
		cmd.Flags().VisitAll(func(flag *pflag.Flag) {
			flags["--"+flag.Name] = flag
			commandsOf[flag.Name] = append(commandsOf[flag.Name], strings.Replace(cmd.Name(), "gcs-waiter", "wait", 1))
		})
	}
	assert.Equal(t, slices.Sorted(maps.Keys(flags)), firstColumn(t, "Flags"))
	for name, flag := range flags {
		value := ""
		if flag.DefValue != "" {
			value = "`" + flag.DefValue + "` "
		}
		row := fmt.Sprintf("| %s | %s| `%s` |", strings.Join(commandsOf[flag.Name], ", "), value, variableOf(flag.Name))
		assert.Regexp(t, "(?m)^\\| `"+name+"[` ][^|]*"+regexp.QuoteMeta(row), referenceSection(t, "Flags"))
	}
}

func TestEveryCauseIsDocumented(t *testing.T) {
	var causes []string
	for _, cause := range health.Causes() {
		causes = append(causes, string(cause))
	}
	slices.Sort(causes)
	assert.Equal(t, matches(`Cause = "(\w+)"`, readAll(t, "pkg/health/*.go")), causes, "every cause has advice")
	assert.Equal(t, causes, matches("`(\\w+)`", referenceSection(t, "Causes")))
	assert.Equal(t, causes, matches("(?m)^### (\\w+)$", readAll(t, "docs/troubleshooting.md")))
}

func TestReferenceListsEveryJSONFieldAndEvent(t *testing.T) {
	source := readAll(t, "pkg/report/*.go")
	fields := append(matches(`slog\.\w+\("(\w+)"`, source), "time", "level", "msg")
	assert.ElementsMatch(t, fields, firstColumn(t, "JSON fields"))
	for _, field := range matches(`json:"(\w+)"`, source) {
		assert.Contains(t, referenceSection(t, "JSON fields"), "`"+field+"`")
	}
	assert.Equal(t, matches(`(?:name: |name, [\w, ]+:?= |progress\()"(\w+)"`, source), firstColumn(t, "JSON events"))
}

func TestReferenceListsEveryMetricAndRoute(t *testing.T) {
	source := readAll(t, "internal/sidecar/*.go")
	assert.Equal(t, matches(`family\("(\w+)"`, source), firstColumn(t, "Metrics"))
	assert.Equal(t, matches(`"`+http.MethodGet+` (/\w+)"`, source), firstColumn(t, "HTTP routes"))
}

func TestLinksInTheDocsLeadSomewhere(t *testing.T) {
	pages, _ := filepath.Glob("../../docs/*.md")
	for _, page := range append(pages, "../../README.md") {
		content, err := os.ReadFile(page)
		require.NoError(t, err)
		for _, link := range matches(`\]\(([^):#]+)[)#]`, string(content)) {
			_, err := os.Stat(filepath.Join(filepath.Dir(page), link))
			assert.NoError(t, err, page)
		}
	}
}

// The Kubernetes suite runs the example, and so vouches for the README's block.
func TestTheREADMEsBlockIsFromTheExample(t *testing.T) {
	blocks := matches("(?s)```yaml(\n.*?)\n```", readAll(t, "README.md"))
	require.Len(t, blocks, 1)
	assert.Contains(t, readAll(t, "deploy/examples/raycluster.yaml"), strings.ReplaceAll(blocks[0], "\n", "\n          "))
}
