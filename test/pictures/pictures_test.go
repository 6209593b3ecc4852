//go:build suite

// Package pictures draws the README's pictures from runs against a real Ray head.
package pictures

import (
	"fmt"
	"html"
	"regexp"
	"strings"
	"testing"

	"github.com/gcs-waiter/gcs-waiter/test/lab"
)

func TestMain(m *testing.M) { lab.Main(m) }

func TestPictures(t *testing.T) {
	const name = "demo-head-svc.ml.svc.cluster.local"
	ray, dns := lab.RayVersion(t, lab.NewestRay), lab.StartDNS(t)

	waiter := dns.Pod(t).Start(t, "/gcs-waiter", name+":6379", "--threshold", "12s").Await("5 seconds")
	dns.Set(name, "127.0.0.1")
	waiter.Await("Still waiting")
	ray.Container(t).Start(t, lab.HeadCommand(":6379", "--ray-client-server-port=10001")...).AwaitPort("127.0.0.1:10001")
	draw(t, "wait.svg", "$ gcs-waiter "+name+":6379 --threshold 12s\n"+waiter.Exits(0))

	// script gives it a terminal, and so its colours. The suite's mounts are its own.
	lab.Shell(t, "/", "mount --bind "+dns.Pod(t).Mounts["/etc/resolv.conf"]+" /etc/resolv.conf")
	check := func(port string, code int) string {
		args := " check demo-head-svc:" + port
		return "$ gcs-waiter" + args + "\n" + lab.Start(t, nil, "script", "-qec", lab.Binary+args, "/dev/null").Exits(code)
	}
	draw(t, "check.svg", check("6379", 0)+check("10001", 1))
}

var (
	colourCode = regexp.MustCompile("\x1b\\[\\d+m")
	colours    = map[string]string{"\x1b[31m": "#ff7b72", "\x1b[32m": "#7ee787", "\x1b[2m": "#8b949e", "\x1b[0m": "#e6edf3"}
)

// draw writes a transcript as a terminal would show it.
func draw(t *testing.T, file, transcript string) {
	const columns, cellWidth, lineHeight = 124, 7.83, 18
	var body strings.Builder
	row, colour := 0, colours["\x1b[0m"]
	for line := range strings.Lines(strings.ReplaceAll(transcript, "\r", "")) {
		row++
		codes, column := colourCode.FindAllString(line, -1), 0
		for i, piece := range colourCode.Split(strings.TrimSuffix(line, "\n"), -1) {
			for piece != "" {
				if column == columns {
					row, column = row+1, 0
				}
				n := min(len(piece), columns-column)
				fmt.Fprintf(&body, `<text x="%.1f" y="%d" fill="%s">%s</text>`+"\n", 14+float64(column)*cellWidth, 8+row*lineHeight, colour, html.EscapeString(piece[:n]))
				piece, column = piece[n:], column+n
			}
			if i < len(codes) {
				colour = colours[codes[i]]
			}
		}
	}
	lab.Write(t, lab.Path("images"), file, fmt.Sprintf(`<svg xmlns="http://www.w3.org/2000/svg" width="%.0f" height="%d" font-family="DejaVu Sans Mono, Menlo, monospace" font-size="13" xml:space="preserve">
<rect width="100%%" height="100%%" rx="8" fill="#0d1117"/>
%s</svg>
`, 28+columns*cellWidth, 22+row*lineHeight, body.String()))
}
