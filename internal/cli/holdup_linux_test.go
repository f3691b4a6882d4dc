package cli

import (
	"bytes"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/mcprove/mcprove/internal/document"
	"github.com/mcprove/mcprove/internal/report"
	"github.com/mcprove/mcprove/internal/run"
	"github.com/mcprove/mcprove/internal/target"
)

func eventually(holds func() bool) bool {
	for began := time.Now(); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Since(began) > 20*time.Second {
			return false
		}
	}
	return true
}

func TestASignalLeavesNoServerAndNoHalfFile(t *testing.T) {
	t.Parallel()
	dice := rand.New(rand.NewPCG(1, 2))
	for i := range 16 {
		dir := t.TempDir()
		command := exec.Command("mcprove", "generate", "--yes", "--allow-writes", "--out", "a.suite.json", "--record-session", "a.har", "--", "notesserver", dir)
		command.Dir, command.Env = dir, append(os.Environ(), "TMPDIR="+dir, "GORACE=atexit_sleep_ms=0")
		if command.Start() != nil {
			t.Fatal("mcprove did not start")
		}
		time.Sleep(time.Duration(dice.IntN(200)) * time.Millisecond)
		_, _ = command.Process.Signal([]syscall.Signal{syscall.SIGTERM, syscall.SIGKILL}[i%2]), command.Wait()
		if !eventually(func() bool {
			lines, _ := filepath.Glob("/proc/[0-9]*/cmdline")
			return !slices.ContainsFunc(lines, func(path string) bool { text, _ := os.ReadFile(path); return bytes.Contains(text, []byte(dir)) })
		}) {
			t.Fatalf("run %d left its server behind", i)
		}
		for _, name := range []string{"a.suite.json", "a.har"} {
			if text, err := os.ReadFile(filepath.Join(dir, name)); err == nil && document.Of(text).IsZero() {
				t.Fatalf("run %d left half of %s", i, name)
			}
		}
	}
}

func TestManyRunsLeakNothing(t *testing.T) {
	script := `read -r line; echo '{"jsonrpc":"2.0","id":1,"result":{"protocolVersion":"2025-11-25","capabilities":{},"serverInfo":{"name":"a","version":"1"}}}'
		read -r line; read -r line; echo '{"jsonrpc":"2.0","id":2,"result":{"tools":[]}}'; read -r line; exit 0`
	path := filepath.Join(t.TempDir(), "a.suite.json")
	if err := os.WriteFile(path, []byte(`{"schemaVersion":1,"id":"a","name":"A","cases":[{"id":"a","operation":{"type":"listTools"},"assertions":[{"type":"toolAbsent","tool":"x"}]}]}`), 0o600); err != nil {
		t.Fatal(err)
	}
	held := func() int {
		descriptors, _ := os.ReadDir("/proc/self/fd")
		return len(descriptors) + runtime.NumGoroutine()
	}
	before := 0
	for i := range 1001 {
		result, err := run.Files(t.Context(), []string{path}, run.Options{Target: target.Target{Command: "sh", Args: []string{"-c", script}, Settings: target.Settings{Protocol: "2025-11-25"}}})
		if err != nil || result.Status != report.Passed {
			t.Fatal(err, result.Page().Problems)
		} else if i == 0 {
			before = held()
		}
	}
	if !eventually(func() bool { return held() <= before }) {
		t.Errorf("%d goroutines and descriptors became %d", before, held())
	}
}
