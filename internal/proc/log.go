package proc

import (
	"bytes"
	"strings"
	"sync"
)

const logBytes = 64 << 10

// Log keeps the last 64 KiB of a stream. A nil Log is an empty one.
type Log struct {
	mu   sync.Mutex
	text []byte
	// cut is set when text starts in the middle of a line.
	cut       bool
	truncated bool
}

// Write adds to the log.
func (l *Log) Write(data []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.text = append(l.text, data...); len(l.text) > 2*logBytes {
		l.text = append(l.text[:0], l.text[len(l.text)-logBytes:]...)
		l.cut, l.truncated = true, true
	}
	return len(data), nil
}

// Lines returns the whole lines that are kept.
func (l *Log) Lines() []string {
	if l == nil {
		return nil
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	text := l.text
	if l.cut { // the rest of a cut line could be the rest of a secret
		_, text, _ = bytes.Cut(text, []byte("\n"))
	}
	if text = bytes.TrimRight(text, "\r\n"); len(text) == 0 {
		return nil
	}
	return strings.Split(strings.ReplaceAll(string(text), "\r\n", "\n"), "\n")
}

// Truncated reports whether earlier output has been dropped.
func (l *Log) Truncated() bool {
	if l == nil {
		return false
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.truncated
}

// ForgetIf empties the log if it mentions the given text.
func (l *Log) ForgetIf(text string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if bytes.Contains(l.text, []byte(text)) {
		l.text, l.cut = nil, l.text[len(l.text)-1] != '\n'
	}
}
