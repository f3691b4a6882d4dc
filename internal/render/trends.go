package render

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/mcprove/mcprove/internal/finding"
	"github.com/mcprove/mcprove/internal/report"
)

type section struct {
	Title string
	Table table
}

func percent(share float64) string { return fmt.Sprintf("%.0f%%", 100*share) }

func trendsHeadline(t *report.Trends) string {
	text := fmt.Sprintf("%s of %s passed, from %s; %s retried, of which %d recovered", percent(t.PassRate), finding.Count(t.RunCount, "run"),
		finding.Count(t.ReceiptCount, "receipt"), finding.Count(t.Retries.Events, "call"), t.Recovered)
	if partial := slices.DeleteFunc(slices.Clone(t.Runs), func(r *report.TrendRun) bool { return r.MissingShards == 0 }); len(partial) > 0 {
		text += fmt.Sprintf("; %s with a shard missing did not pass", finding.Count(len(partial), "run"))
	}
	return text
}

// trendSections shows the latest days and retries, and the most troubled tools.
func trendSections(t *report.Trends, most int) []section {
	ms := func(value float64) string { return fmt.Sprintf("%.0f ms", value) }
	days := table{{"Day", "Runs", "Pass rate", "Retries", "Median", "95th percentile"}}
	for _, d := range t.Days[max(0, len(t.Days)-3*most):] {
		days = append(days, []string{d.Date, fmt.Sprint(d.Runs), percent(d.PassRate), fmt.Sprint(d.Events), ms(d.Median), ms(d.Tail)})
	}
	tools, flaky := table{{"Server", "Tool", "Calls", "Failures", "Retries", "Median", "95th percentile", "Last"}}, table{{"Server", "Tool", "Calls", "Failures", "Saved by a retry"}}
	for i, tool := range t.Tools {
		if row := []string{tool.Server, tool.Tool, fmt.Sprint(tool.Calls), fmt.Sprint(tool.Failures)}; i < most {
			tools = append(tools, append(row, fmt.Sprint(tool.Events), ms(tool.Median), ms(tool.Tail), string(tool.LastStatus)))
		}
		if tool.Flaky && len(flaky) <= most {
			flaky = append(flaky, []string{tool.Server, tool.Tool, fmt.Sprint(tool.Calls), fmt.Sprint(tool.Failures), fmt.Sprint(tool.Recovered)})
		}
	}
	events := table{{"Time", "Server", "Tool", "Attempts", "Outcome", "First error"}}
	for _, e := range slices.Backward(t.Events[max(0, len(t.Events)-most):]) {
		events = append(events, []string{e.Timestamp[:16], e.Server, e.Tool, fmt.Sprint(e.Retries + 1), string(e.FinalStatus), finding.Clip(e.FirstError, 80)})
	}
	return []section{{"Flaky tools", flaky}, {"Tools", tools}, {"Days", days}, {"Latest retries", events}}
}

// Trends writes trends as tables.
func (t Terminal) Trends(trends *report.Trends) {
	t.line(trendsHeadline(trends))
	for _, s := range trendSections(trends, 10) {
		if len(s.Table) > 1 {
			t.line()
			t.line(t.paint(bold, s.Title))
			t.table(s.Table)
		}
	}
}

func (t Terminal) table(rows table) {
	widths := make([]int, len(rows[0]))
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], width(plain(cell)))
		}
	}
	for n, row := range rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = pad(plain(cell), widths[i])
		}
		if line := strings.TrimRight(strings.Join(cells, "  "), " "); n == 0 {
			t.line("  ", t.paint(dim, line))
		} else {
			t.line("  ", line)
		}
	}
}

// TrendsMarkdown writes trends as Markdown.
func TrendsMarkdown(out io.Writer, t *report.Trends) {
	fmt.Fprintf(out, "## mcprove trends\n\n%s.\n\n", trendsHeadline(t))
	for _, s := range trendSections(t, 10) {
		if len(s.Table) > 1 {
			fmt.Fprintf(out, "### %s\n\n", s.Title)
			s.Table.writeMarkdown(out)
		}
	}
}

// TrendsHTML writes trends as one self-contained page.
func TrendsHTML(out io.Writer, t *report.Trends) error {
	var dates []string
	var rates, tails, retries []float64
	for _, d := range t.Days {
		if d.Runs > 0 {
			dates, rates, tails, retries = append(dates, d.Date), append(rates, 100*d.PassRate), append(tails, d.Tail), append(retries, float64(d.Events))
		}
	}
	flaky := slices.DeleteFunc(slices.Clone(t.Tools), func(tool *report.TrendTool) bool { return !tool.Flaky })
	return Templates().ExecuteTemplate(out, "trends", struct {
		Headline string
		Tiles    table
		Charts   []Chart
		Sections []section
	}{
		trendsHeadline(t),
		table{{percent(t.PassRate), "pass rate"}, {fmt.Sprint(t.RunCount), "runs"}, {fmt.Sprint(t.Retries.Events), "retried calls"}, {fmt.Sprint(len(flaky)), "flaky tools"}},
		[]Chart{NewChart("Pass rate", "%", 100, dates, rates), NewChart("Call latency, 95th percentile", " ms", 0, dates, tails), NewChart("Retried calls", "", 0, dates, retries)},
		trendSections(t, 25),
	})
}
