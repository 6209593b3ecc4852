package report

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gcs-waiter/gcs-waiter/pkg/health"
)

var update = flag.Bool("update", false, "rewrite the golden files")

func golden(t *testing.T, name, got string) {
	path := filepath.Join("..", "..", "testdata", "log", name+".golden")
	if *update {
		require.NoError(t, os.WriteFile(path, []byte(got), 0o600))
	}
	want, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, string(want), got)
}

// marked writes each line behind the name of its stream.
type marked struct {
	mark string
	to   io.Writer
}

func (m marked) Write(p []byte) (int, error) {
	for line := range strings.Lines(string(p)) {
		fmt.Fprint(m.to, m.mark, line)
	}
	return len(p), nil
}

var head = health.Address{Host: "head", Port: 6379}

func failed(cause health.Cause, statement string) health.Result {
	return health.Result{Address: head, Failure: &health.Failure{Cause: cause, Statement: statement, Hint: "Hint for " + string(cause) + ".", Detail: "detail"}}
}

func sized(nodes int) health.Result {
	progress := fmt.Sprintf("%d of 4 nodes", nodes)
	result := ready
	result.Cluster = &health.Cluster{Nodes: nodes, Resources: map[string]float64{"CPU": float64(nodes)}, Progress: progress}
	if nodes < 4 {
		result.Failure = failed(health.ClusterTooSmall, "the cluster is too small: "+progress).Failure
	}
	return result
}

var (
	ready    = health.Result{Address: head, GCSReady: true, RayVersion: "2.54.0"}
	notFound = failed(health.NameNotFound, "the name head does not exist")
	refused  = failed(health.ConnectionRefused, "10.0.0.1:6379 refused the connection")
	frozen   = failed(health.NoAnswer, "10.0.0.1:6379 does not answer")
)

// phase is a result that comes count times, each followed by a pause.
type phase struct {
	result health.Result
	count  int
	pause  time.Duration
}

// Pauses that never land on a heartbeat, whose order with a result is then open.
const (
	quick = 700*time.Millisecond + time.Microsecond
	slow  = 47*time.Second + time.Microsecond
)

func once(result health.Result) phase { return phase{result, 1, 0} }

// play runs phases on a fake clock, with the real defaults, and gives up if the last one failed.
func play(t *testing.T, options Options, prepare func(*Log), phases ...phase) string {
	var transcript bytes.Buffer
	options.Threshold, options.FAQURL = DefaultThreshold, DefaultFAQURL
	options.Out, options.Err = marked{"out| ", &transcript}, marked{"err| ", &transcript}
	synctest.Test(t, func(*testing.T) {
		log := NewLog(options)
		if prepare != nil {
			prepare(log)
		}
		for _, p := range phases {
			for range p.count {
				log.Observe(p.result)
				time.Sleep(p.pause)
			}
		}
		if len(phases) == 0 || phases[len(phases)-1].result.Failure != nil {
			log.GiveUp("timed out")
		}
		log.Close()
		time.Sleep(time.Minute)
	})
	return transcript.String()
}

func TestGoldenLogs(t *testing.T) {
	slowStart := []phase{{notFound, 45, quick}, {refused, 140, quick}, once(ready)}
	growing := []phase{{refused, 3, quick}, {sized(1), 10, quick}, {refused, 5, quick}, {sized(3), 5, quick}, once(sized(4))}
	for name, c := range map[string]struct {
		options Options
		phases  []phase
	}{
		"at-once":           {Options{}, []phase{once(ready)}},
		"normal-start":      {Options{}, []phase{{notFound, 45, quick}, {refused, 126, quick}, once(ready)}},
		"slow-start":        {Options{}, slowStart},
		"slow-start-json":   {Options{JSON: true}, slowStart},
		"slow-attempts":     {Options{}, []phase{{frozen, 3, slow}, once(ready)}},
		"early-timeout":     {Options{}, []phase{{notFound, 5, quick}, {refused, 5, quick}, {notFound, 1, quick}}},
		"late-timeout":      {Options{}, []phase{{refused, 270, quick}, {frozen, 20, quick}}},
		"no-result":         {Options{}, nil},
		"verbose":           {Options{Verbose: true}, []phase{{notFound, 2, quick}, {refused, 1, quick}, once(ready)}},
		"quiet-timeout":     {Options{Quiet: true}, slowStart[:2]},
		"cluster":           {Options{}, growing},
		"cluster-json":      {Options{JSON: true}, growing},
		"cluster-too-small": {Options{}, []phase{{sized(1), 180, quick}, {sized(3), 5, quick}}},
		"watching": {Options{Watching: true}, []phase{
			{refused, 20, quick}, {ready, 5, slow}, {frozen, 10, slow}, {ready, 2, slow}, {refused, 100, quick}, {sized(2), 9, quick}, {sized(3), 9, quick}, {sized(4), 2, slow},
		}},
	} {
		t.Run(name, func(t *testing.T) { golden(t, name, play(t, c.options, nil, c.phases...)) })
	}
	assert.Empty(t, play(t, Options{Quiet: true}, nil, slowStart...))
}

func TestAnHourStaysReadableAndSmall(t *testing.T) {
	var flapping []phase
	for range 2600 {
		flapping = append(flapping, phase{refused, 1, quick}, phase{notFound, 1, quick})
	}
	var log *Log
	transcript := play(t, Options{}, func(l *Log) { log = l }, flapping...)
	assert.Len(t, log.held, 2)
	assert.Equal(t, 1, strings.Count(transcript, "Hint for connection_refused"))
	assert.Less(t, strings.Count(transcript, "err| "), 130)

	counted := 0
	for line := range strings.Lines(transcript) {
		var first, last, count int
		if _, err := fmt.Sscanf(line, "err| %ds-%ds, %d", &first, &last, &count); err == nil {
			counted += count
		}
	}
	assert.Equal(t, len(flapping), counted, "every failure is counted once")
}

func TestLiveLine(t *testing.T) {
	onTerminal := func(l *Log) {
		l.live = l.printer.out
		l.live.columns = func() int { return 30 }
	}
	early := play(t, Options{}, onTerminal, phase{refused, 10, quick}, once(ready))
	assert.Contains(t, early, eraseLine+"6s waiting: 10.0.0.1:6379 refout| ")
	assert.True(t, strings.HasSuffix(early, eraseLine+"out| GCS is ready.\n"), "a live line is not a printed error")
	assert.Equal(t, 1, strings.Count(early, "\n"))

	late := play(t, Options{}, onTerminal, phase{refused, 300, quick}, once(ready))
	assert.Equal(t, 1, strings.Count(late, "Still waiting"))
	assert.Contains(t, late, eraseLine+"err| 0s-119s, 172 times")
}

func TestTextCannotForgeALine(t *testing.T) {
	const forged = "x\nGCS is ready.\x1b[2J"
	hostile := health.Result{Steps: []health.Step{{Name: "gcs"}}, Failure: &health.Failure{Statement: forged, Hint: forged, Detail: forged}}
	var checked bytes.Buffer
	Check(Options{Out: &checked, Err: &checked}, hostile)
	for _, transcript := range []string{play(t, Options{Verbose: true}, nil, once(hostile)), checked.String()} {
		assert.NotContains(t, transcript, "\x1b")
		assert.NotRegexp(t, `(?m)^(\w+\| )?GCS is ready`, transcript)
	}
	for line := range strings.Lines(play(t, Options{JSON: true}, nil, once(hostile))) {
		assert.True(t, json.Valid([]byte(strings.TrimPrefix(line, "out| "))), line)
	}
}

func TestGoldenChecks(t *testing.T) {
	passed, stopped := sized(4), refused
	passed.Steps = []health.Step{{Name: "dns", Detail: "10.0.0.1", Duration: 1500 * time.Microsecond}, {Name: "cluster", Detail: "4 of 4 nodes", Duration: time.Second}}
	stopped.Steps = []health.Step{passed.Steps[0], {Name: "tcp", Duration: 200 * time.Microsecond}}
	var transcript bytes.Buffer
	synctest.Test(t, func(*testing.T) {
		for _, options := range []Options{{}, {Quiet: true}, {JSON: true}} {
			options.Out, options.Err = marked{"out| ", &transcript}, marked{"err| ", &transcript}
			Check(options, passed)
			Check(options, stopped)
		}
	})
	golden(t, "check", transcript.String())
}

func TestMain(m *testing.M) {
	time.Local = time.UTC // JSON has the local time
	os.Exit(m.Run())
}
