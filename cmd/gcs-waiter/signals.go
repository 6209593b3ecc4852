package main

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// lastWords is how long we may take to end, in case nobody reads our output.
const lastWords = 2 * time.Second

// signalError is the cause of a context that a signal ended.
type signalError struct {
	signal syscall.Signal
}

func (e signalError) Error() string { return "received " + unix.SignalName(e.signal) }

func (e signalError) exitCode() int { return 128 + int(e.signal) }

// withSignals stands in for signal.NotifyContext, which hides the signal's number.
func withSignals(parent context.Context) context.Context {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGTERM, syscall.SIGINT, syscall.SIGQUIT)
	if !signal.Ignored(syscall.SIGHUP) { // nohup must hold, for us and for COMMAND
		signal.Notify(signals, syscall.SIGHUP)
	}
	ctx, cancel := context.WithCancelCause(parent)
	go func() {
		received := signalError{(<-signals).(syscall.Signal)}
		cancel(received)
		time.Sleep(lastWords)
		os.Exit(received.exitCode())
	}()
	return ctx
}

func signalIn(ctx context.Context) (signalError, bool) {
	return errors.AsType[signalError](context.Cause(ctx))
}
