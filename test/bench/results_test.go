//go:build suite

package bench

import (
	"fmt"
	"math"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gcs-waiter/gcs-waiter/test/lab"
)

// comparison is one figure for each contender. NaN means that it does not apply.
type comparison struct {
	what, unit        string
	ours, loop, probe float64
	charted           bool
}

func alone(what, unit string, ours float64) comparison {
	return comparison{what, unit, ours, math.NaN(), math.NaN(), false}
}

func (c comparison) format(value float64) string {
	if math.IsNaN(value) {
		return ""
	}
	decimals := min(max(2-int(math.Floor(math.Log10(value))), 0), 2)
	return strings.Replace(fmt.Sprintf("%.*f %s", decimals, value, c.unit), " % of a core", "%", 1)
}

type results struct {
	charted     []comparison
	rows, notes string
}

func (r *results) compare(c comparison, target string, met bool) {
	loop := c.format(c.loop)
	if loop != "" {
		loop += fmt.Sprintf(" (%.1f×)", c.loop/c.ours)
	}
	r.rows += fmt.Sprintf("| %s | %s | %s | %s | %s | %s |\n", c.what, c.format(c.ours), loop, c.format(c.probe), target, map[bool]string{true: "yes", false: "**no**"}[met])
	if c.charted {
		r.charted = append(r.charted, c)
	}
}

func (r *results) note(what, format string, args ...any) {
	r.notes += "| " + what + " | " + fmt.Sprintf(format, args...) + " |\n"
}

func (r *results) tables() string {
	return "| What | gcs-waiter | `ray health-check`, or its loop | grpc-health-probe, or its loop | Target | Met |\n| --- | --- | --- | --- | --- | --- |\n" + r.rows +
		"\n| Also measured | Result |\n| --- | --- |\n" + r.notes
}

func (r *results) publish(t *testing.T) {
	const begin, end = "<!-- make bench writes from here -->\n", "<!-- to here -->\n"
	page := lab.Read(t, lab.Path("docs/performance.md"))
	before, _, hasBegin := strings.Cut(page, begin)
	_, after, hasEnd := strings.Cut(page, end)
	require.True(t, hasBegin && hasEnd)
	processor := strings.TrimSpace(lab.Shell(t, "/", "sed -n 's/^model name.*: //p' /proc/cpuinfo | head -1"))
	machine := fmt.Sprintf("Measured on %d cores (%s), %s/%s, with %s and Ray %s.\n\n", runtime.NumCPU(), processor, runtime.GOOS, runtime.GOARCH, runtime.Version(), lab.NewestRay)
	lab.Write(t, lab.Path("docs"), "performance.md", before+begin+machine+r.tables()+end+after)
	lab.Write(t, lab.Path("images"), "performance.svg", r.chart())
}

// chart draws a panel of bars for each charted figure, on a linear scale from zero.
func (r *results) chart() string {
	const panelWidth, panelHeight, labelWidth, longestBar = 440, 116, 140, 210
	svg := fmt.Sprintf(`<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" font-family="sans-serif" font-size="13" fill="#1f2328">`+"\n"+
		`<rect width="100%%" height="100%%" rx="8" fill="#fff"/>`+"\n", 2*panelWidth+20, (len(r.charted)+1)/2*panelHeight+12)
	for i, c := range r.charted {
		x, y := 20+i%2*panelWidth, 28+i/2*panelHeight
		svg += fmt.Sprintf(`<text x="%d" y="%d" font-weight="bold">%s</text>`+"\n", x, y, c.what)
		for j, value := range []float64{c.ours, c.probe, c.loop} {
			y, length := y+24*(j+1), max(value/max(c.ours, c.probe, c.loop)*longestBar, 1)
			svg += fmt.Sprintf(`<text x="%d" y="%d">%s</text><rect x="%d" y="%d" width="%.1f" height="16" fill="%s"/><text x="%.1f" y="%[2]d">%[9]s</text>`+"\n",
				x, y, []string{"gcs-waiter", "grpc-health-probe", "ray health-check"}[j], x+labelWidth, y-13, length,
				[]string{"#0969da", "#afb8c1", "#afb8c1"}[j], float64(x+labelWidth+6)+length, c.format(value))
		}
	}
	return svg + "</svg>\n"
}
