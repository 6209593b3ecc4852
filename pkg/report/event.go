package report

import (
	"context"
	"log/slog"
	"time"

	"github.com/gcs-waiter/gcs-waiter/internal/text"
	"github.com/gcs-waiter/gcs-waiter/pkg/health"
)

// maxLine bounds a line of text, whoever filled in the result.
const maxLine = 1000

// event is one thing to say. As text it is the message and then the notes,
// indented. As JSON it is the message and the fields.
type event struct {
	name    string
	level   slog.Level
	message string
	notes   []string
	fields  []slog.Attr
}

// printer writes events in the format that the options ask for.
type printer struct {
	json     *slog.Logger
	out, err *stream
}

func newPrinter(options Options) *printer {
	if options.JSON {
		return &printer{json: slog.New(slog.NewJSONHandler(options.Out, nil))}
	}
	return &printer{out: newStream(options.Out), err: newStream(options.Err)}
}

func (p *printer) print(e event) {
	message := text.Line(e.message, maxLine)
	if p.json != nil {
		p.json.LogAttrs(context.Background(), e.level, message, append([]slog.Attr{slog.String("event", e.name)}, e.fields...)...)
		return
	}
	to := p.out
	if e.level >= slog.LevelError {
		to, message = p.err, p.err.paint(red, message)
	}
	for _, note := range e.notes {
		message += "\n  " + text.Line(note, maxLine)
	}
	p.out.eraseLive()
	to.write(message + "\n")
}

// Error prints an error that is not a failed attempt, such as a wrong flag.
func Error(options Options, err error) {
	newPrinter(options).print(event{name: "error", level: slog.LevelError, message: "gcs-waiter: " + err.Error()})
}

func failureFields(failure *health.Failure) []slog.Attr {
	return []slog.Attr{
		slog.String("cause", string(failure.Cause)),
		slog.String("statement", failure.Statement),
		slog.String("hint", failure.Hint),
		slog.String("error", failure.Detail),
	}
}

// resultFields describes what an attempt learnt of the cluster.
func resultFields(result health.Result) []slog.Attr {
	fields := []slog.Attr{slog.String("address", result.Address.String())}
	if result.RayVersion != "" {
		fields = append(fields, slog.String("ray_version", result.RayVersion))
	}
	if result.Cluster != nil {
		fields = append(fields, slog.Int("nodes", result.Cluster.Nodes), slog.Any("resources", result.Cluster.Resources))
	}
	return fields
}

func seconds(d time.Duration) float64 {
	return float64(d.Microseconds()) / 1e6
}

func wholeSeconds(d time.Duration) int {
	return int(d / time.Second)
}
