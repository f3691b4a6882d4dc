package redact

import (
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcprove/mcprove/internal/finding"
)

// How much of each text a finding keeps. Cutting comes after masking, so no half of a secret survives.
const (
	keptText    = 1000
	keptValue   = 4000
	keptExcerpt = 400
	keptNotes   = 20
)

// Finding masks a finding in place, cuts its texts to a readable size, and returns it.
// Repeat is left alone: it is put together from masked words.
func (r *Redactor) Finding(f *finding.Finding) *finding.Finding {
	for _, text := range []*string{&f.Message, &f.Cause, &f.Hint, &f.Wanted, &f.Got, &f.Tool, &f.Path} {
		*text = r.Excerpt(*text)
	}
	f.Tools = r.Lines(f.Tools)
	f.Expected, f.Actual = r.value(f.Expected), r.value(f.Actual)
	f.Notes, f.Remarks, f.Stderr = r.Lines(f.Notes), r.Lines(f.Remarks), r.Lines(f.Stderr)
	if len(f.Notes) > keptNotes {
		f.Notes = append(f.Notes[:keptNotes:keptNotes], "… "+finding.Count(len(f.Notes)-keptNotes, "more line"))
	}
	for i := range f.Violations {
		v := &f.Violations[i]
		if slices.ContainsFunc(v.Location, SecretName) {
			HideViolation(v)
		}
		v.Path, v.Message = r.Excerpt(v.Path), r.Excerpt(v.Message)
		v.Expected, v.Actual = r.value(v.Expected), r.value(v.Actual)
	}
	if f.Source != nil {
		r.source(f.Source)
	}
	for _, inner := range f.Findings {
		r.Finding(inner)
	}
	return f
}

// Findings masks each of the findings in place, and returns them.
func (r *Redactor) Findings(findings []*finding.Finding) []*finding.Finding {
	for _, f := range findings {
		r.Finding(f)
	}
	return findings
}

// HideViolation masks the values of a violation that is at a secret place.
func HideViolation(v *finding.Violation) {
	if v.Actual != nil {
		v.Actual = MaskJSON
	}
	if v.Expected != nil && slices.Contains([]string{finding.Differs, "CONST_MISMATCH", "ENUM_MISMATCH", "STRING_CONTAINS"}, v.Code) {
		v.Expected = MaskJSON
	}
}

// Excerpt masks a text and cuts it to a readable size.
func (r *Redactor) Excerpt(text string) string {
	return finding.Clip(r.maskString(text, 0), keptText)
}

// Lines masks lines as one text, since a key may span several, and cuts each to a readable size.
func (r *Redactor) Lines(lines []string) []string {
	if len(lines) == 0 {
		return nil
	}
	masked := strings.Split(r.maskString(strings.Join(lines, "\n"), 0), "\n")
	for i, line := range masked {
		masked[i] = strings.Clone(finding.Clip(line, keptText))
	}
	return masked
}

func (r *Redactor) value(value jsontext.Value) jsontext.Value {
	if value = r.JSON(value); len(value) > keptValue {
		value, _ = jsontext.AppendQuote(nil, finding.Clip(string(value), keptValue))
	}
	return value.Clone()
}

func (r *Redactor) source(s *finding.Source) {
	line := s.Before + s.Marked + s.After
	found := r.find(line, false)
	from, to := len(s.Before), len(s.Before)+len(s.Marked)
	before, marked, after := maskWithin(line, found, stretch{0, from}), maskWithin(line, found, stretch{from, to}), maskWithin(line, found, stretch{to, len(line)})
	keep := func(text string) string { return strings.Clone(strings.ToValidUTF8(text, "\uFFFD")) }
	s.Before, s.Marked, s.After = keep(before[max(0, len(before)-keptExcerpt):]), keep(marked[:min(len(marked), keptExcerpt)]), keep(after[:min(len(after), keptExcerpt)])
}

// HideInSource masks values in a finding's excerpt that are secret by their place, however short they are.
func HideInSource(s *finding.Source, values []string) {
	for _, value := range values {
		if s != nil && value != "" {
			word := regexp.MustCompile(`(^|[\s"'\[])` + regexp.QuoteMeta(strings.ToValidUTF8(value, "")) + `($|[\s"',}\]])`)
			for _, part := range []*string{&s.Before, &s.Marked, &s.After} {
				*part = word.ReplaceAllString(*part, "${1}"+Mask+"${2}")
			}
		}
	}
}
