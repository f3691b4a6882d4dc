package gate

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcprove/mcprove/internal/document"
	"github.com/mcprove/mcprove/internal/redact"
	"github.com/mcprove/mcprove/internal/report"
)

const receiptFormat document.Format = "RECEIPT"

// receipt is what trends keeps of one file, which may be ours or mcp-probe's, or a bare report.
type receipt struct {
	file, target, commit, run, shard string
	time                             time.Time
	grade                            report.Grade
	calls                            []pastCall
}

type pastCall struct {
	server, target, tool, source string
	// sample tells apart the calls of one tool in one report.
	sample   int
	grade    report.Grade
	latency  float64
	attempts jsontext.Value
}

// findReceipts returns the files named, and the JSON files under the folders.
func findReceipts(paths []string) (files []string, err error) {
	for _, path := range paths {
		if info, err := os.Stat(path); err != nil || !info.IsDir() {
			files = append(files, filepath.Clean(path))
			continue
		}
		if err := fs.WalkDir(os.DirFS(path), ".", func(name string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() && strings.HasSuffix(name, ".json") {
				files = append(files, filepath.Join(path, name))
			}
			return err
		}); err != nil {
			return nil, receiptFormat.Problem("READ_FAILED", "cannot search %s: %v", path, err).Try("check the folder's permissions")
		}
	}
	slices.Sort(files)
	return slices.Compact(files), nil
}

// readReceipt returns nil for a badge, which CI often keeps beside its receipt.
func readReceipt(file string, r *redact.Redactor) (*receipt, error) {
	text, err := receiptFormat.ReadText(file)
	if err != nil {
		return nil, err
	}
	root, err := receiptFormat.ParseJSON(file, text)
	if err != nil || root.Get("label").Exists() && root.Get("color").Exists() {
		return nil, err
	}
	body := cmp.Or(root.Get("report"), root)
	out := &receipt{
		file: file, target: body.Get("target").Text(), commit: root.Get("commit").Text(), run: root.Get("run").Text(), shard: root.Get("shard").Text(),
		grade: report.Grade(body.Get("overallStatus").Text()),
	}
	out.time, err = time.Parse(time.RFC3339, cmp.Or(body.Get("timestamp"), root.Get("generatedAt")).Text())
	if version := root.Get("formatVersion"); err != nil || !slices.Contains([]report.Grade{report.Pass, report.Warn, report.Fail}, out.grade) || version.Exists() && !document.Equal(version, document.From(1)) {
		return nil, receiptFormat.Problem("INVALID", "%s is neither a receipt nor a report that this mcprove reads", file).Try("name only what --receipt-file or check --json wrote")
	}
	servers := body.Get("servers").List()
	if servers == nil {
		servers = []document.Node{body}
	}
	for _, server := range servers {
		checked, samples := cmp.Or(server.Get("report"), server), map[string]int{}
		name := r.Text(cmp.Or(server.Get("name"), checked.At("serverInfo", "name"), checked.Get("target")).Text())
		for _, call := range checked.Get("toolCallResults").Items() {
			past := pastCall{server: name, tool: r.Text(call.Get("tool").Text()), source: call.Get("source").Text(), grade: report.Grade(call.Get("status").Text())}
			samples[past.tool]++
			past.sample = samples[past.tool]
			past.latency, _ = call.Get("latencyMs").Float()
			if call.Get("attempts").Len() > 1 {
				past.target, past.attempts = r.Text(checked.Get("target").Text()), r.JSON(call.Get("attempts").Compact())
			}
			out.calls = append(out.calls, past)
		}
	}
	return out, nil
}
