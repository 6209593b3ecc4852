// Package text makes strings from servers and users safe to print.
package text

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Line returns s as one printable line of at most limit characters, plus an
// ellipsis if it was cut. Control characters, invisible formatting and invalid
// bytes are spelled as Go escapes, so s cannot move a cursor or start a line.
func Line(s string, limit int) string {
	var line strings.Builder
	for length := 0; s != ""; {
		r, size := utf8.DecodeRuneInString(s)
		piece := s[:size]
		s = s[size:]
		if !unicode.IsPrint(r) || (r == utf8.RuneError && size == 1) {
			quoted := strconv.QuoteToASCII(piece)
			piece = quoted[1 : len(quoted)-1]
		}
		if length += utf8.RuneCountInString(piece); length > limit {
			return line.String() + "..."
		}
		line.WriteString(piece)
	}
	return line.String()
}

// Bare removes what editors, YAML and copying leave around a value: white
// space, quotes, byte order marks and other invisible characters.
func Bare(s string) string {
	return strings.TrimFunc(s, func(r rune) bool {
		return unicode.IsSpace(r) || unicode.In(r, unicode.Cf, unicode.Quotation_Mark)
	})
}

// List joins the first limit items with commas and counts the rest.
func List(items []string, limit int) string {
	if len(items) <= limit {
		return strings.Join(items, ", ")
	}
	return strings.Join(items[:limit], ", ") + " and " + strconv.Itoa(len(items)-limit) + " more"
}
