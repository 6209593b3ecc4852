package report

import (
	"io"
	"os"
	"unicode"

	"golang.org/x/term"
)

const (
	red   = "\x1b[31m"
	green = "\x1b[32m"
	faint = "\x1b[2m"
	reset = "\x1b[0m"

	eraseLine = "\r\x1b[K"
)

// stream is a writer that may be a terminal.
type stream struct {
	to io.Writer
	// columns is nil unless the stream is a terminal.
	columns   func() int
	colour    bool
	liveShown bool
}

func newStream(to io.Writer) *stream {
	file, ok := to.(*os.File)
	if !ok || os.Getenv("TERM") == "dumb" {
		return &stream{to: to}
	}
	fd := int(file.Fd())
	if !term.IsTerminal(fd) {
		return &stream{to: to}
	}
	return &stream{to: to, colour: os.Getenv("NO_COLOR") == "", columns: func() int {
		if columns, _, err := term.GetSize(fd); err == nil && columns > 0 {
			return columns
		}
		return 80
	}}
}

// write ignores errors: a log that cannot be written must not stop the wait.
func (s *stream) write(text string) {
	_, _ = io.WriteString(s.to, text)
}

func (s *stream) paint(colour, text string) string {
	if !s.colour {
		return text
	}
	return colour + text + reset
}

// drawLive replaces the live line. A line that wrapped could not be erased.
func (s *stream) drawLive(line string) {
	room := s.columns() - 1
	for i, r := range line {
		if room--; r > unicode.MaxLatin1 {
			room-- // it may be a wide one
		}
		if room < 0 {
			line = line[:i]
			break
		}
	}
	s.write(eraseLine + line)
	s.liveShown = true
}

func (s *stream) eraseLive() {
	if s != nil && s.liveShown {
		s.write(eraseLine)
		s.liveShown = false
	}
}
