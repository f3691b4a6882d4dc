package gate

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mcprove/mcprove/internal/document"
	"github.com/mcprove/mcprove/internal/redact"
	"github.com/mcprove/mcprove/internal/report"
)

// Trends reads receipts, and shows how the runs and their calls fared over time.
func Trends(paths []string, r *redact.Redactor) (*report.Trends, error) {
	files, err := findReceipts(paths)
	if err != nil {
		return nil, err
	}
	t := &report.Trends{GeneratedAt: report.Timestamp(time.Now())}
	var receipts []*receipt
	for _, file := range files {
		one, err := readReceipt(file, r)
		if err != nil {
			return nil, err
		} else if one != nil {
			receipts, t.Inputs.Files = append(receipts, one), append(t.Inputs.Files, file)
		}
	}
	if receipts == nil {
		return nil, receiptFormat.Problem("NOT_FOUND", "there is no receipt in %s", strings.Join(paths, ", ")).Try("write one with mcprove check --receipt-file")
	}
	slices.SortStableFunc(receipts, func(a, b *receipt) int { return a.time.Compare(b.time) })
	t.Inputs.Paths, t.ReceiptCount, t.Runs = paths, len(receipts), mergeShards(receipts)
	days := tallyCalls(t, receipts)
	for _, run := range t.Runs {
		day := days[run.Timestamp[:len(time.DateOnly)]]
		day.Runs++
		if run.Status == report.Pass {
			day.PassRate++
			t.PassRate++
		}
	}
	for _, day := range t.Days {
		day.PassRate /= float64(max(day.Runs, 1))
	}
	t.RunCount, t.PassRate = len(t.Runs), t.PassRate/float64(len(t.Runs))
	return t, nil
}

// mergeShards puts together the shards that share a config, a commit and a CI run. Where no run is named, a shard
// that has come before begins the next one.
func mergeShards(receipts []*receipt) (runs []*report.TrendRun) {
	type gathering struct {
		*report.TrendRun
		shards map[string]bool
	}
	open := map[string]gathering{}
	for _, r := range receipts {
		_, count, _ := strings.Cut(r.shard, "/")
		key := fmt.Sprintf("%q", []string{r.target, r.commit, r.run, count})
		run := open[key]
		if run.TrendRun == nil || run.shards[r.shard] {
			run = gathering{&report.TrendRun{Timestamp: report.Timestamp(r.time), Commit: r.commit, Status: report.Pass}, map[string]bool{}}
			open[key], runs = run, append(runs, run.TrendRun)
		}
		shards, _ := strconv.Atoi(count)
		run.shards[r.shard], run.Files, run.Status = true, append(run.Files, r.file), run.Status.Worse(r.grade)
		run.MissingShards = max(0, shards-len(run.shards))
	}
	for _, run := range runs {
		if run.MissingShards > 0 {
			run.Status = run.Status.Worse(report.Warn)
		}
	}
	return runs
}

// history is a tool's figures, with what they are worked out from.
type history struct {
	*report.TrendTool
	latencies []float64
	// last holds each sample's latest outcome, and flips how often it has changed.
	last  map[int]outcome
	flips map[int]int
}

type outcome struct {
	passed bool
	commit string
}

func tallyCalls(t *report.Trends, receipts []*receipt) map[string]*report.TrendDay {
	days, latencies, tools := map[string]*report.TrendDay{}, map[string][]float64{}, map[[3]string]*history{}
	for _, r := range receipts {
		when := report.Timestamp(r.time)
		date := when[:len(time.DateOnly)]
		if days[date] == nil {
			days[date] = &report.TrendDay{Date: date}
			t.Days = append(t.Days, days[date])
		}
		for _, call := range r.calls {
			key := [3]string{call.server, call.tool, call.source}
			if tools[key] == nil {
				tools[key] = &history{&report.TrendTool{Server: call.server, Tool: call.tool, Source: call.source, FirstSeen: when}, nil, map[int]outcome{}, map[int]int{}}
				t.Tools = append(t.Tools, tools[key].TrendTool)
			}
			tool := tools[key]
			tool.add(call, when, r.commit)
			latencies[date] = append(latencies[date], call.latency)
			if call.attempts == nil {
				continue
			}
			attempts := document.Of(call.attempts).List()
			t.Events = append(t.Events, report.RetryEvent{
				File: r.file, Timestamp: when, Date: date, Server: call.server, Target: call.target, Tool: call.tool, Source: call.source, FinalStatus: call.grade,
				Attempts: call.attempts, Retries: len(attempts) - 1, FirstError: attempts[0].Get("error").Text(), FinalError: attempts[len(attempts)-1].Get("error").Text(),
			})
			for _, counts := range []*report.Retries{&t.Retries, &days[date].Retries, &tool.Retries} {
				counts.Events, counts.Attempts = counts.Events+1, counts.Attempts+len(attempts)-1
				if call.grade == report.Pass {
					counts.Recovered++
				} else {
					counts.Unresolved++
				}
			}
		}
	}
	for date, day := range days {
		day.Latency = report.Percentiles(latencies[date])
	}
	for _, tool := range tools {
		tool.Latency, tool.Flaky = report.Percentiles(tool.latencies), tool.Flaky || tool.Recovered > 0
	}
	slices.SortFunc(t.Tools, func(a, b *report.TrendTool) int {
		return cmp.Or(b.Events-a.Events, b.Unresolved-a.Unresolved, b.Attempts-a.Attempts, b.Failures-a.Failures,
			cmp.Compare(a.Server, b.Server), cmp.Compare(a.Tool, b.Tool), cmp.Compare(a.Source, b.Source))
	})
	return days
}

func (h *history) add(call pastCall, when, commit string) {
	now := outcome{call.grade == report.Pass, commit}
	if before, seen := h.last[call.sample]; seen && before.passed != now.passed {
		h.flips[call.sample]++
		h.Flaky = h.Flaky || h.flips[call.sample] > 2 || commit != "" && commit == before.commit
	}
	h.Calls++
	if !now.passed {
		h.Failures++
	}
	h.last[call.sample], h.latencies, h.LastSeen, h.LastStatus = now, append(h.latencies, call.latency), when, call.grade
}
