package gate_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mcprove/mcprove/internal/check"
	"github.com/mcprove/mcprove/internal/document"
	"github.com/mcprove/mcprove/internal/finding"
	"github.com/mcprove/mcprove/internal/gate"
	"github.com/mcprove/mcprove/internal/redact"
	"github.com/mcprove/mcprove/internal/render"
	"github.com/mcprove/mcprove/internal/report"
)

// TestTheDatabaseGate edits the example's source in one place at a time, and expects the gate to say so.
func TestTheDatabaseGate(t *testing.T) {
	const denial = `return nil, page{}, refusal("WRITE_NOT_ALLOWED", "this role can only read")`
	source, _ := filepath.Abs("../../examples/database/main.go")
	original, err := os.ReadFile(source)
	if err != nil {
		t.Fatal(err)
	}
	for name, c := range map[string]struct{ old, broken, want string }{
		"nothing":             {"package main", "package main", ""},
		"the tenant":          {"tenant = ?1", "length(?1) > 0", "CONTRACT_ASSERTION_FAILED/TEXT_PRESENT"},
		"the row limit":       {" || in.Limit > rowLimit", "", "CONTRACT_ASSERTION_FAILED/TOO_MANY_ROWS"},
		"the export":          {`if s.role == "admin" {`, `if s.role != "" {`, "TOOL_CATALOG_MISMATCH/"},
		"the denial's shape":  {denial, `return nil, page{}, errors.New("WRITE_NOT_ALLOWED")`, "CONTRACT_ASSERTION_FAILED/BODY_SCHEMA_MISMATCH"},
		"the denial's effect": {denial, `_, _ = s.db.Exec("DELETE FROM orders WHERE id = 1"); ` + denial, "CONTRACT_ASSERTION_FAILED/PATH_MISMATCH"},
		"the source":          {`json:"source"`, `json:"-"`, "CONTRACT_ASSERTION_FAILED/PATH_NOT_FOUND"},
		"the freshness":       {"time.Now()", "time.Unix(0, 0)", "CONTRACT_ASSERTION_FAILED/PATH_MISMATCH"},
		"a secret":            {`"there is no such order"`, `"no such order with " + os.Getenv("DATABASE_PASSWORD")`, "SECRET_LEAK/"},
		"a stack trace":       {"can only read", `can only read\n\t/srv/main.go:80 +0x1d`, "CONTRACT_ASSERTION_FAILED/STACK_TRACE_LEAK"},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			edited, overlay, binary := filepath.Join(dir, "main.go"), filepath.Join(dir, "overlay.json"), filepath.Join(dir, "server.exe")
			if !strings.Contains(string(original), c.old) || document.WriteFile(edited, []byte(strings.Replace(string(original), c.old, c.broken, 1))) != nil ||
				document.WriteFile(overlay, document.Encode(map[string]map[string]string{"Replace": {source: edited}})) != nil {
				t.Fatal("the edit could not be made")
			}
			if output, err := exec.Command("go", "build", "-ldflags=-s", "-overlay", overlay, "-o", binary, source).CombinedOutput(); err != nil {
				t.Fatalf("%v\n%s", err, output)
			}
			entries, err := gate.LoadConfig("../../examples/database/mcprove.config.yaml", os.LookupEnv)
			if err != nil {
				t.Fatal(err)
			}
			entries[0].Target.Command, entries[0].Target.Args = binary, nil
			var common check.Options
			common.Redactor = redact.New(nil)
			result, err := gate.Servers(t.Context(), entries, gate.Options{Common: common})
			if err != nil {
				t.Fatal(err)
			}
			server := result.Servers[0]
			found := slices.ContainsFunc(server.Findings, func(f *finding.Finding) bool { return f.Code+"/"+f.Subcode == c.want })
			if c.want == "" && (result.Grade() != report.Pass || len(server.Proven) != 3) || c.want != "" && (result.Grade() != report.Fail || !found) {
				t.Errorf("the grade is %s:\n%s", result.Grade(), render.Text(server.Findings...))
			}
		})
	}
}
