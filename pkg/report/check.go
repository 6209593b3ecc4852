package report

import (
	"cmp"
	"fmt"
	"log/slog"

	"github.com/gcs-waiter/gcs-waiter/internal/text"
	"github.com/gcs-waiter/gcs-waiter/pkg/health"
)

var stepTitles = map[string]string{"dns": "DNS", "tcp": "TCP", "tls": "TLS", "grpc": "gRPC", "gcs": "GCS"}

type jsonStep struct {
	Name     string  `json:"name"`
	OK       bool    `json:"ok"`
	Detail   string  `json:"detail"`
	Duration float64 `json:"duration_seconds"`
}

// Check prints one attempt, step by step.
func Check(options Options, result health.Result) {
	p := newPrinter(options)
	switch failure := result.Failure; {
	case options.Quiet && failure == nil:
	case options.JSON:
		p.print(checkEvent(result))
	case options.Quiet:
		p.print(event{level: slog.LevelError, message: failure.Statement + ".", notes: []string{failure.Hint, "error: " + failure.Detail}})
	default:
		printSteps(p.out, result)
	}
}

func stepsOf(result health.Result) []jsonStep {
	steps := make([]jsonStep, len(result.Steps))
	for i, step := range result.Steps {
		steps[i] = jsonStep{Name: step.Name, OK: true, Detail: step.Detail, Duration: seconds(step.Duration)}
		if result.Failure != nil && i == len(steps)-1 {
			steps[i].OK, steps[i].Detail = false, result.Failure.Statement
		}
	}
	return steps
}

func checkEvent(result health.Result) event {
	e := event{name: "check", message: readyLine, fields: append(resultFields(result),
		slog.Bool("ready", result.Failure == nil),
		slog.Float64("duration_seconds", seconds(result.Duration)),
		slog.Any("steps", stepsOf(result)),
	)}
	if result.Failure != nil {
		e.level, e.message = slog.LevelError, result.Failure.Statement+"."
		e.fields = append(e.fields, failureFields(result.Failure)...)
	}
	return e
}

func printSteps(out *stream, result health.Result) {
	for _, step := range stepsOf(result) {
		verdict, detail := out.paint(green, "ok  "), text.Line(step.Detail, maxLine)
		if !step.OK {
			verdict, detail = out.paint(red, "FAIL"), out.paint(red, detail+".")
		}
		took := out.paint(faint, fmt.Sprintf("%6.1f ms", step.Duration*1000))
		out.write(fmt.Sprintf("%s  %-14s %s  %s\n", verdict, cmp.Or(stepTitles[step.Name], step.Name), took, detail))
	}
	if failure := result.Failure; failure != nil {
		out.write("  " + text.Line(failure.Hint, maxLine) + "\n  " + out.paint(faint, "error: "+text.Line(failure.Detail, maxLine)) + "\n")
		return
	}
	out.write(readyLine + "\n")
	if result.Cluster != nil {
		out.write(text.Line(clusterReadyLine(result.Cluster), maxLine) + "\n")
	}
}
