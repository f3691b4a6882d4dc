package redact

import (
	"sort"
	"strings"

	"github.com/mcprove/mcprove/internal/lazy"
)

// margin is what a logger that wraps its lines puts on either side of them.
const margin = " \t\r\n│|"

// sourceColumn matches the file and line that such a logger puts at the end of an entry's first line.
var sourceColumn = lazy.Regexp(`^\S+\.\w+:\d+$`)

// findWrapped finds the pieces of known secrets that a log has broken over lines.
func (r *Redactor) findWrapped(text string, found []stretch) []stretch {
	const longestLog = 1 << 20 // far more than is kept of stderr
	if len(text) > longestLog || !strings.Contains(text, "\n") {
		return found
	}
	// piece is the content of a line: where it is in the text, and where it ends in the contents joined.
	type piece struct {
		stretch
		joinedEnd int
	}
	var pieces []piece
	var joined strings.Builder
	offset := 0
	for line := range strings.Lines(text) {
		content := strings.TrimLeft(line, margin)
		start := offset + len(line) - len(content)
		offset += len(line)
		content = strings.TrimRight(content, margin)
		if at := strings.LastIndexByte(content, ' '); at >= 0 && strings.Contains(content[at:], ":") && sourceColumn().MatchString(content[at+1:]) {
			content = strings.TrimRight(content[:at], margin)
		}
		if content != "" {
			joined.WriteString(content)
			pieces = append(pieces, piece{stretch{start, start + len(content)}, joined.Len()})
		}
	}
	r.known(joined.String(), func(s stretch, _ *Secret) {
		for i := sort.Search(len(pieces), func(i int) bool { return pieces[i].joinedEnd > s.start }); s.start < s.end; i++ {
			p := pieces[i]
			end := min(s.end, p.joinedEnd)
			found = append(found, stretch{p.end - (p.joinedEnd - s.start), p.end - (p.joinedEnd - end)})
			s.start = end
		}
	})
	return found
}
