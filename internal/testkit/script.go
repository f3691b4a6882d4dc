// Package testkit holds what the tests share: stand-in servers, and the commands of the test scripts.
package testkit

import (
	"encoding/xml"
	"errors"
	"io"
	"net"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
	"golang.org/x/text/encoding/unicode"
	"mvdan.cc/sh/v3/shell"

	"github.com/mcprove/mcprove/internal/document"
)

// Programs returns the programs that scripts can run, beside the given mcprove.
func Programs(mcprove func() int) map[string]func() {
	return map[string]func(){
		"mcprove": func() { os.Exit(mcprove()) }, "rawserver": rawServer, "sdkserver": sdkServer, "faultserver": faultServer,
		"notesserver": notesServer, "api": api, "apiserver": apiServer, "claude": standIn,
	}
}

// Params returns the settings for the scripts in a folder.
func Params(dir string) testscript.Params {
	if signal.Ignored(os.Interrupt) { // the scripts' programs would inherit that, and could not be stopped
		signal.Notify(make(chan os.Signal, 1), os.Interrupt)
	}
	return testscript.Params{
		Dir: dir, RequireUniqueNames: true, UpdateScripts: os.Getenv("UPDATE_SCRIPTS") != "",
		Setup: func(env *testscript.Env) error {
			env.Setenv("HOME", env.WorkDir+"/home")
			env.Setenv("GORACE", "atexit_sleep_ms=0")
			examples, err := filepath.Abs("../../examples")
			env.Setenv("EXAMPLES", examples)
			return err
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"json": checkJSON, "xml": checkXML, "freeport": freePort, "await": await, "gone": gone, "status": status,
			"untime": untime, "repeat": repeat, "resave": resave, "listening": listening,
		},
	}
}

// checkJSON is `json FILE PATH [VALUE]`: the path selects something, which equals the value.
// Several selected values compare as a list, and a value that is not JSON is a string.
func checkJSON(ts *testscript.TestScript, negated bool, args []string) {
	root, err := document.Parse([]byte(ts.ReadFile(args[0])))
	ts.Check(err)
	path, err := document.ParsePath(args[1])
	ts.Check(err)
	var values []string
	for _, match := range path.Select(root) {
		values = append(values, match.Value.String())
	}
	got, holds := strings.Join(values, ","), len(values) > 0
	if !path.Singular() {
		got = "[" + got + "]"
	}
	if len(args) > 2 {
		holds = document.Equal(document.Of([]byte(got)), document.Of([]byte(args[2]))) && got != "" || document.Of([]byte(got)).Is(args[2])
	}
	if holds == negated {
		ts.Fatalf("%s is %s", args[1], got)
	}
}

// checkXML is `xml FILE`: the file is well-formed XML.
func checkXML(ts *testscript.TestScript, _ bool, args []string) {
	for decoder := xml.NewDecoder(strings.NewReader(ts.ReadFile(args[0]))); ; {
		if _, err := decoder.Token(); errors.Is(err, io.EOF) {
			return
		} else if err != nil {
			ts.Fatalf("%v", err)
		}
	}
}

// freePort is `freeport NAME`: it sets a variable to a port that nothing listens on.
func freePort(ts *testscript.TestScript, _ bool, args []string) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	ts.Check(err)
	ts.Setenv(args[0], strconv.Itoa(listener.Addr().(*net.TCPAddr).Port))
	ts.Check(listener.Close())
}

func eventually(ts *testscript.TestScript, what string, holds func() bool) {
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			ts.Fatalf("gave up waiting for %s", what)
		}
	}
}

// listening is `listening PORT`: it waits until the port takes connections.
func listening(ts *testscript.TestScript, _ bool, args []string) {
	eventually(ts, "the port", func() bool {
		connection, err := net.Dial("tcp", "127.0.0.1:"+args[0])
		return err == nil && connection.Close() == nil
	})
}

// await is `await FILE REGEX [NAME]`: it waits until the file matches, and sets a variable to the match.
func await(ts *testscript.TestScript, _ bool, args []string) {
	eventually(ts, args[1], func() bool {
		text, _ := os.ReadFile(ts.MkAbs(args[0]))
		match := regexp.MustCompile("(?m)" + args[1]).Find(text)
		if match != nil && len(args) > 2 {
			ts.Setenv(args[2], string(match))
		}
		return match != nil
	})
}

// gone is `gone FILE`: every process whose id is in the file has ended. It needs Linux.
func gone(ts *testscript.TestScript, _ bool, args []string) {
	ids := strings.Fields(ts.ReadFile(args[0]))
	if len(ids) == 0 {
		ts.Fatalf("%s names no process", args[0])
	}
	for _, id := range ids {
		if stat, err := os.ReadFile("/proc/" + id + "/stat"); err == nil && !strings.Contains(string(stat), ") Z ") {
			ts.Fatalf("still running: %s", stat)
		}
	}
}

// status is `status N COMMAND...`: the command exits with exactly that status.
func status(ts *testscript.TestScript, _ bool, args []string) {
	got := 0
	if exit, ok := errors.AsType[*exec.ExitError](ts.Exec(args[1], args[2:]...)); ok {
		got = exit.ExitCode()
	}
	if strconv.Itoa(got) != args[0] {
		ts.Fatalf("the exit status is %d", got)
	}
}

var timings = regexp.MustCompile(`<?\b\d+(\.\d+)? m?s\b`)

// untime is `untime FILE`: it makes stdout the file's text with each timing replaced by T.
func untime(ts *testscript.TestScript, _ bool, args []string) {
	text := timings.ReplaceAllString(ts.ReadFile(args[0]), "T")
	_, err := io.WriteString(ts.Stdout(), text)
	ts.Check(err)
}

var repeatLine = regexp.MustCompile(`(?m)^ +repeat +(.*)$`)

// repeat is `repeat FILE`: it runs the first repeat command in a report, as a shell would split it.
func repeat(ts *testscript.TestScript, negated bool, args []string) {
	line := repeatLine.FindStringSubmatch(ts.ReadFile(args[0]))
	if line == nil {
		ts.Fatalf("%s has no repeat line", args[0])
		return
	}
	words, err := shell.Fields(line[1], ts.Getenv)
	ts.Check(err)
	if err := ts.Exec(words[0], words[1:]...); (err != nil) != negated {
		ts.Fatalf("%s: %v", line[1], err)
	}
}

// resave is `resave FILE bom|crlf|utf16le|utf16be...`: it saves the file again as other editors would.
func resave(ts *testscript.TestScript, _ bool, args []string) {
	text := ts.ReadFile(args[0])
	for _, how := range args[1:] {
		var err error
		switch how {
		case "bom":
			text = "\uFEFF" + text
		case "crlf":
			text = strings.ReplaceAll(text, "\n", "\r\n")
		default:
			order := map[string]unicode.Endianness{"utf16le": unicode.LittleEndian, "utf16be": unicode.BigEndian}[how]
			text, err = unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text)
		}
		ts.Check(err)
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(text), 0o600))
}
