package text

import (
	"math/rand/v2"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestLine(t *testing.T) {
	for input, want := range map[string]string{
		`plain "é" 日本`:          `plain "é" 日本`,
		"a\r\nGCS is ready.":    `a\r\nGCS is ready.`,
		"\x1b[2J\u009b\x7f":     `\x1b[2J\u009b\x7f`,
		"\u202e\u2028\xff":      `\u202e\u2028\xff`,
		strings.Repeat("x", 21): strings.Repeat("x", 20) + "...",
	} {
		assert.Equal(t, want, Line(input, 20))
	}
}

func TestLineIsAlwaysShortAndPrintable(t *testing.T) {
	random := rand.NewChaCha8([32]byte{1})
	for size := range 2000 {
		input := make([]byte, size%100)
		_, _ = random.Read(input)
		line := Line(string(input), 50)
		require.True(t, utf8.ValidString(line))
		require.LessOrEqual(t, utf8.RuneCountInString(line), 53)
		require.Equal(t, -1, strings.IndexFunc(line, func(r rune) bool { return !unicode.IsPrint(r) }), line)
	}
}

func TestList(t *testing.T) {
	assert.Equal(t, "a, b", List([]string{"a", "b"}, 2))
	assert.Equal(t, "a, b and 2 more", List([]string{"a", "b", "c", "d"}, 2))
}
