package report

import (
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/gcs-waiter/gcs-waiter/internal/text"
	"github.com/gcs-waiter/gcs-waiter/pkg/health"
)

// People grep for these four lines of KubeRay's. They must not change.
const (
	readyLine            = "GCS is ready."
	readyAfterErrorsLine = "GCS is ready. Any error messages above can be safely ignored."
	waitingLine          = "%d seconds elapsed: Waiting for GCS to be ready."
	stillWaitingLine     = "%d seconds elapsed: Still waiting for GCS to be ready. For troubleshooting, refer to the FAQ at %s."
)

const (
	heartbeatInterval = 5 * time.Second
	// repeatInterval is how often a cause that was explained is counted.
	repeatInterval = time.Minute
)

// Log is the log of a wait. It keeps its own clock, so heartbeats come on time
// however long an attempt takes. It is safe for concurrent use.
type Log struct {
	options Options
	printer *printer
	// live is the terminal with the live line, if there is one.
	live *stream

	mu     sync.Mutex
	timer  *time.Timer
	closed bool
	// last is nil before the first result.
	last *health.Result
	outage
}

// outage is the state that starts anew each time a watched GCS is lost.
type outage struct {
	start         time.Time
	held          groups
	overdue       bool
	errorsPrinted bool
	nextHeartbeat time.Time
	// announced is what the last heartbeat said, its time aside.
	announced string
}

// NewLog starts the clock. End the log with [Log.Close] or [Log.GiveUp].
func NewLog(options Options) *Log {
	l := &Log{options: options, printer: newPrinter(options), outage: outage{start: time.Now()}}
	if out := l.printer.out; out != nil && out.columns != nil && !options.Quiet {
		l.live = out
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.timer = time.AfterFunc(time.Second, func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.printWhatIsDue()
	})
	return l
}

// Observe takes the result of one attempt.
func (l *Log) Observe(result health.Result) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.closed {
		return
	}
	gcsWasReady := l.last != nil && l.last.GCSReady
	wasReady := l.last != nil && l.last.Failure == nil
	l.last = &result

	if l.options.Watching && ((wasReady && result.Failure != nil) || (gcsWasReady && !result.GCSReady)) {
		l.outage = outage{start: time.Now().Add(-result.Duration)}
	}
	if result.GCSReady != gcsWasReady {
		l.nextHeartbeat = time.Time{}
	}
	if result.GCSReady && !gcsWasReady {
		l.held = nil
		line := readyLine
		if l.errorsPrinted {
			line = readyAfterErrorsLine
		}
		l.progress("ready", slog.LevelInfo, line)
	}
	if result.Failure != nil {
		l.hold(result.Failure)
	} else if result.Cluster != nil && !wasReady {
		l.progress("cluster_ready", slog.LevelInfo, clusterReadyLine(result.Cluster))
	}
	l.printWhatIsDue()
}

// GiveUp ends the log of a wait that failed: it prints the errors that are
// still held, and then the reason.
func (l *Log) GiveUp(reason string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, g := range l.held {
		if g.failure.Cause == health.ClusterTooSmall && g.count > 0 {
			g.explained = false // what the cluster has by now is news
		}
		if g.count > 0 {
			l.printError(g.flush())
		}
	}
	e := event{name: "gave_up", level: slog.LevelError, fields: []slog.Attr{slog.String("reason", reason)}}
	e.message = fmt.Sprintf("%d seconds elapsed: Gave up (%s)", l.elapsedSeconds(), reason)
	if l.isFailing() {
		e.message += ": " + l.last.Failure.Statement + "."
		e.fields = append(e.fields, failureFields(l.last.Failure)...)
	} else {
		e.message += " before the first attempt had a result."
	}
	l.printError(e)
	l.close()
}

// Close ends the log without another word.
func (l *Log) Close() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.close()
}

func (l *Log) close() {
	l.closed = true
	l.timer.Stop()
	l.live.eraseLive()
}

func (l *Log) hold(failure *health.Failure) {
	isNew := l.held.add(failure, time.Since(l.start))
	if !l.options.Verbose {
		return
	}
	e := event{name: "attempt_failed", level: slog.LevelError, fields: failureFields(failure)}
	e.message = fmt.Sprintf("%.1fs: %s", time.Since(l.start).Seconds(), failure.Error())
	if isNew {
		e.notes = []string{failure.Hint}
	}
	l.printError(e)
}

// printWhatIsDue runs after each result, and whenever the timer says so.
func (l *Log) printWhatIsDue() {
	if l.closed || (l.last != nil && !l.isFailing()) {
		l.live.eraseLive()
		return
	}
	now := time.Now()
	elapsed := now.Sub(l.start)
	next := heartbeatInterval
	if l.isFailing() {
		if !l.overdue && elapsed >= l.options.Threshold {
			l.overdue, l.nextHeartbeat = true, now
		}
		// A quiet wait may yet succeed, and must then have printed nothing.
		if l.overdue && (!l.options.Quiet || l.options.Watching) {
			l.printHeld(elapsed)
		}
		l.heartbeat(now)
		next = l.nextHeartbeat.Sub(now)
		if !l.overdue {
			next = min(next, l.options.Threshold-elapsed)
		}
	}
	if l.live != nil {
		l.live.drawLive(text.Line(l.liveLine(), maxLine))
		next = min(next, time.Second-elapsed%time.Second)
	}
	l.timer.Reset(next)
}

func (l *Log) printHeld(elapsed time.Duration) {
	for _, g := range l.held {
		// Heartbeats already tell how a small cluster is doing.
		counted := !l.options.Watching && l.live == nil && g.failure.Cause != health.ClusterTooSmall
		if !g.explained || (counted && g.count > 0 && elapsed-g.first >= repeatInterval) {
			l.printError(g.flush())
		}
	}
}

func (l *Log) heartbeat(now time.Time) {
	isDue := !now.Before(l.nextHeartbeat)
	if isDue {
		l.nextHeartbeat = now.Add(heartbeatInterval)
	}
	if !isDue && !l.options.Watching {
		return
	}
	name, level, line := "waiting", slog.LevelInfo, fmt.Sprintf(waitingLine, l.elapsedSeconds())
	state := name
	switch {
	case l.last.GCSReady:
		state = clusterProgress(*l.last)
		name, line = "waiting_for_cluster", fmt.Sprintf("%d seconds elapsed: Waiting for the cluster: %s.", l.elapsedSeconds(), state)
	case l.overdue:
		name, level, line = "still_waiting", slog.LevelWarn, fmt.Sprintf(stillWaitingLine, l.elapsedSeconds(), l.options.FAQURL)
		state = name
	}
	changed := state != l.announced
	l.announced = state
	switch {
	// The live line says the rest, but has no room for the link.
	case l.live != nil && (!changed || name != "still_waiting"):
	case changed || !l.options.Watching:
		l.progress(name, level, line)
	}
}

func (l *Log) liveLine() string {
	switch {
	case l.last == nil:
		return fmt.Sprintf("%ds waiting for GCS", l.elapsedSeconds())
	case l.last.Cluster != nil:
		return fmt.Sprintf("%ds waiting for the cluster: %s", l.elapsedSeconds(), l.last.Cluster.Progress)
	}
	return fmt.Sprintf("%ds waiting: %s", l.elapsedSeconds(), l.last.Failure.Statement)
}

func clusterProgress(result health.Result) string {
	if result.Cluster == nil {
		return "its size is not known"
	}
	return result.Cluster.Progress
}

func clusterReadyLine(cluster *health.Cluster) string {
	return "Cluster is ready: " + cluster.Progress + "."
}

func (l *Log) progress(name string, level slog.Level, line string) {
	if !l.options.Quiet {
		l.print(event{name: name, level: level, message: line})
	}
}

func (l *Log) printError(e event) {
	l.errorsPrinted = true
	l.print(e)
}

func (l *Log) print(e event) {
	e.fields = append(e.fields, slog.Int("elapsed_seconds", l.elapsedSeconds()))
	if l.last != nil {
		e.fields = append(e.fields, resultFields(*l.last)...)
	}
	l.printer.print(e)
}

func (l *Log) isFailing() bool {
	return l.last != nil && l.last.Failure != nil
}

func (l *Log) elapsedSeconds() int {
	return wholeSeconds(time.Since(l.start))
}
