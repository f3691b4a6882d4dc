// Package render turns reports into text, JSON and the other output formats. It decides nothing.
package render

import (
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
)

// Terminal writes text for people. Write errors are the writer's to keep.
type Terminal struct {
	Out   io.Writer
	Color bool
	// Width is the number of columns, or 0 if the output is no terminal.
	Width int
}

// style is a graphic rendition code.
type style string

const (
	bold   style = "1"
	dim    style = "2"
	red    style = "31"
	green  style = "32"
	yellow style = "33"
	cyan   style = "36"
)

func (t Terminal) paint(s style, text string) string {
	if !t.Color || text == "" {
		return text
	}
	return "\x1b[" + string(s) + "m" + text + "\x1b[0m"
}

func (t Terminal) line(parts ...string) {
	_, _ = io.WriteString(t.Out, strings.TrimRight(strings.Join(parts, ""), " ")+"\n")
}

// columns is how wide a line may be before it is cut or wrapped.
func (t Terminal) columns() int {
	if t.Width == 0 {
		return 120
	}
	return max(t.Width, 40)
}

// unsafe reports whether a character could move the cursor, start an escape or reorder the line.
func unsafe(r rune) bool {
	return unicode.IsControl(r) || r >= 0x2028 && r <= 0x202e || r >= 0x2066 && r <= 0x2069 || r == 0xfffe || r == 0xffff
}

// plain makes any text safe to show on one line, in a terminal and in a CI log that reads commands from it.
func plain(text string) string {
	if strings.ContainsFunc(text, unsafe) || !utf8.ValidString(text) {
		var out strings.Builder
		for _, r := range text {
			if unsafe(r) {
				quoted := strconv.QuoteRuneToASCII(r)
				out.WriteString(quoted[1 : len(quoted)-1])
			} else {
				out.WriteRune(r)
			}
		}
		text = out.String()
	}
	if trimmed := strings.TrimLeftFunc(text, unicode.IsSpace); strings.HasPrefix(trimmed, "::") {
		text = text[:len(text)-len(trimmed)] + `\x3a` + trimmed[1:]
	}
	if strings.Contains(text, "##") {
		text = strings.NewReplacer("##[", `##\x5b`, "##vso[", `##vso\x5b`).Replace(text)
	}
	return text
}

// plainLines is plain for text whose lines are to stay lines.
func plainLines(text string) []string {
	lines := strings.Split(strings.TrimRight(strings.ReplaceAll(text, "\r\n", "\n"), "\n"), "\n")
	for i, line := range lines {
		lines[i] = plain(strings.ReplaceAll(line, "\t", "    "))
	}
	return lines
}

func width(text string) int {
	for i := range len(text) {
		if text[i] >= utf8.RuneSelf || text[i] < ' ' {
			return ansi.StringWidth(text)
		}
	}
	return len(text)
}

// pad fills text with spaces up to a display width.
func pad(text string, to int) string { return text + strings.Repeat(" ", max(0, to-width(text))) }

func cut(text string, to int) string { return ansi.Truncate(text, max(to, 10), "…") }

// duration shows a time to the precision that people compare.
func duration(d time.Duration) string {
	switch {
	case d < time.Millisecond:
		return "<1 ms"
	case d < time.Second:
		return strconv.FormatInt(d.Milliseconds(), 10) + " ms"
	case d < time.Minute:
		return fmt.Sprintf("%.1f s", d.Seconds())
	}
	return d.Round(time.Second).String()
}

// Notice writes one quiet line.
func (t Terminal) Notice(format string, args ...any) {
	t.line(t.paint(dim, plain(fmt.Sprintf(format, args...))))
}

// Line writes one line.
func (t Terminal) Line(text string) { t.line(plain(text)) }
