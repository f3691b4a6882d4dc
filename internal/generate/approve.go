package generate

import (
	"cmp"
	"context"
	"slices"

	"github.com/mcprove/mcprove/internal/finding"
	"github.com/mcprove/mcprove/internal/report"
	"github.com/mcprove/mcprove/internal/run"
	"github.com/mcprove/mcprove/internal/suite"
)

// Approve runs a suite and, if each case that runs passes or is a known server defect, pins its fingerprint.
// The defects are those named, and those of its last approval.
func Approve(ctx context.Context, file string, defects []string, options run.Options) (*report.Approved, error) {
	draft, err := suite.Format.Draft(file)
	if err != nil {
		return nil, err
	}
	s, err := suite.Read(file, draft.Root, suite.Context{Settings: options.Settings, Overridden: !options.Target.IsZero()})
	if err != nil {
		return nil, err
	}
	var ids []string
	for _, c := range s.Cases {
		ids = append(ids, c.ID)
	}
	for _, id := range defects {
		if !slices.Contains(ids, id) {
			return nil, finding.New("CLI_USAGE", "%s has no case %q", file, id).Try("%s", finding.Choose(id, ids))
		}
	}
	result := &report.Approved{File: file}
	result.Run, err = run.Suites(ctx, []*suite.Suite{s}, options)
	if err = cmp.Or(context.Cause(ctx), err); err != nil {
		return nil, err
	}
	outcome := result.Run.Suites[0]
	if outcome.Error != nil || result.Run.Findings != nil || finding.AnyFails(outcome.Findings) {
		return result, nil
	}
	var ran []suite.Approved
	for i, c := range outcome.Cases {
		switch id := ids[i]; {
		case c.Status == report.Passed:
			ran = append(ran, suite.Approved{ID: id, Status: suite.Passed})
		case c.Status == report.Skipped || c.Status == report.NotRun && c.Reason != "":
		case slices.Contains(defects, id) || s.ApprovedAs[id] == suite.ServerDefect:
			ran, result.Defects = append(ran, suite.Approved{ID: id, Status: suite.ServerDefect}), append(result.Defects, c.ID)
		default:
			return result, nil
		}
	}
	if err := draft.Set("approval", suite.Approval(s.Root, ran)); err != nil {
		return nil, err
	}
	result.Fingerprint = s.Fingerprint()
	return result, draft.Save()
}
