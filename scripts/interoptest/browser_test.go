//go:build interop

package interoptest

import (
	"bufio"
	"context"
	"errors"
	"flag"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
)

var screenshots = flag.String("screenshots", "", "a folder for pictures of the dashboard's pages")

// TestDashboard goes through each flow in a browser.
func TestDashboard(t *testing.T) {
	t.Parallel()
	dir := filepath.Join(t.TempDir(), "weather")
	suite := "schemaVersion: 1\nid: weather\nname: Weather\nserver: {command: weather}\ncases:\n" +
		"  - id: seoul\n    name: 서울의 날씨를 돌려준다\n    operation: {type: callTool, tool: get_weather, input: {city: Seoul}}\n    assertions: [{type: isError, expected: false}]\n" +
		"  - id: busan\n    name: Busan's weather is returned\n    operation: {type: callTool, tool: get_weather, input: {citty: Busan}}\n    assertions: [{type: isError, expected: false}]\n"
	if err := errors.Join(os.Mkdir(dir, 0o700), os.WriteFile(dir+"/weather.suite.yaml", []byte(suite), 0o600)); err != nil {
		t.Fatal(err)
	}
	dashboard := exec.CommandContext(t.Context(), "mcprove", "dashboard", "--port", "0")
	dashboard.Dir = dir
	model := httptest.NewServer(fakeModel(func([]byte) []byte {
		return []byte(`{"shortfall":"","causes":[{"caseId":"busan","summary":"The field is misspelt","target":"suite","evidence":"citty","fix":"Write city"}]}`)
	}))
	defer model.Close()
	dashboard.Env = append(os.Environ(), "HOME="+t.TempDir(), "ANTHROPIC_BASE_URL="+model.URL, "ANTHROPIC_API_KEY=dummy", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1")
	out, _ := dashboard.StdoutPipe()
	if err := dashboard.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = dashboard.Wait() })
	link, _ := bufio.NewReader(out).ReadString('\n')

	limited, stop := context.WithTimeout(t.Context(), 3*time.Minute)
	defer stop()
	browser, closeBrowser := chromedp.NewExecAllocator(limited, append(chromedp.DefaultExecAllocatorOptions[:], chromedp.WindowSize(1100, 1020),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0))...)
	defer closeBrowser()
	ctx, _ := chromedp.NewContext(browser)
	do := func(steps ...chromedp.Action[chromedp.Void]) {
		t.Helper()
		if err := chromedp.Do(ctx, steps...); err != nil {
			t.Fatal(err)
		}
	}
	see := func(text, picture string) {
		t.Helper()
		for page, began := "", time.Now(); !strings.Contains(page, text); time.Sleep(20 * time.Millisecond) {
			page, _ = chromedp.Run(ctx, chromedp.Evaluate[string](`document.readyState == "complete" ? document.body.innerText : ""`))
			if time.Since(began) > time.Minute {
				t.Fatalf("no %q in\n%s", text, page)
			}
		}
		if *screenshots != "" && picture != "" {
			image, err := chromedp.Run(ctx, chromedp.CaptureScreenshot())
			if err = errors.Join(err, os.WriteFile(filepath.Join(*screenshots, picture+".png"), image, 0o600)); err != nil {
				t.Fatal(err)
			}
		}
	}
	press := func(label, thenSee, picture string) {
		t.Helper()
		do(chromedp.Click(`//*[self::a or self::button][normalize-space()="` + label + `"]`))
		see(thenSee, picture)
	}
	do(chromedp.Navigate("about:blank"))
	complaints := make(chan chromedp.ConsoleMessage, 100)
	messages := chromedp.Console(ctx)
	go func() {
		for message, err := range messages {
			if err == nil {
				complaints <- message
			}
		}
	}()

	do(chromedp.Navigate(strings.TrimSpace(link)))
	see("weather.suite.yaml", "home")
	do(chromedp.Click(`//button[.="Run"]`))
	see(`get_weather takes "city"`, "run")
	press("Rerun what failed", "--run", "")
	see("Diagnose", "")
	press("Diagnose…", "This is all that goes to claude", "repair")
	press("Do not send it", "nothing was sent", "")
	press("Home", "weather.suite.yaml", "")
	press("Run", "Suite or config", "")
	do(chromedp.SendKeys(`//input[@name="path"]`, "weather.suite.yaml"))
	press("Run the suite", "Diagnose", "")
	press("Diagnose…", "This is all that goes to claude", "")
	press("Send it", "The field is misspelt", "diagnosis")

	press("Run", "Suite or config", "")
	do(chromedp.SendKeys(`//input[@name="target"]`, "sleep 60"))
	press("Check the server", "Cancel", "")
	do(chromedp.Submit(`//form[button="Cancel"]`))
	see("aborted", "")

	press("Run", "Suite or config", "")
	do(chromedp.SendKeys(`//input[@name="target"]`, "weather"))
	press("Check the server", "Tool call dry-run", "check")

	press("Explore", "Connect", "")
	do(chromedp.SendKeys(`//input[@name="target"]`, "weather\r"))
	see("Disconnect", "")
	do(chromedp.Click(`//a[.//span="get_weather"]`), chromedp.SendKeys(`//input[@name="field.city"]`, "Seoul\r"))
	see("tempC", "explore")
	press("Save as a case", "Saved in server.suite.yaml", "")

	press("Generate", "Start the dry run", "")
	do(chromedp.SendKeys(`//input[@name="target"]`, "mcp-server-memory"), chromedp.SetValue(`//input[@name="path"]`, "memory.suite.yaml"))
	press("Start the dry run", "may change or delete real data", "consent")
	press("Leave them out", "Approve and save", "generate")
	press("Approve and save", "Run it", "")
	press("Home", "approval matched", "")

	press("History", "Pass rate", "history")
	do(chromedp.Click(`(//input[@name="run"])[last()]`), chromedp.Click(`(//input[@name="run"])[last()-1]`))
	press("Compare two runs", "absent", "")
	press("Home", "weather.suite.yaml", "")
	if _, err := chromedp.Call(ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: "dark"}}}); err != nil {
		t.Fatal(err)
	}
	do(chromedp.EmulateViewport(390, 1300), chromedp.Click(`//button[.="Run"]`))
	see("Expected", "narrow")
	if wide, err := chromedp.Run(ctx, chromedp.Evaluate[bool](`document.documentElement.scrollWidth > innerWidth`)); wide || err != nil {
		t.Errorf("the page is wider than a narrow window: %v", err)
	}
	for len(complaints) > 0 {
		t.Errorf("the console has %+v", <-complaints)
	}
}
