package testkit

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// standIn stands in for claude. It notes what it is given in ~/given, and prints the file of the home that is named
// after its first two arguments, or else ~/answer.
func standIn() {
	home := os.Getenv("HOME")
	if slices.Contains(os.Args, "login") {
		fmt.Print("Visit:\nhttps://sign-in.test/a?b=c\nPaste code here if prompted > ")
		code, _ := bufio.NewReader(os.Stdin).ReadString('\n')
		if code != "code#state\n" {
			os.Exit(1)
		}
		return
	}
	input, _ := io.ReadAll(os.Stdin)
	_ = os.WriteFile(filepath.Join(home, "given"), fmt.Appendf(nil, "%q\n%s\n%s", os.Args[1:], strings.Join(os.Environ(), "\n"), input), 0o600)
	text, err := os.ReadFile(filepath.Join(home, strings.Join(os.Args[1:min(3, len(os.Args))], "-")))
	if err != nil {
		text, _ = os.ReadFile(filepath.Join(home, "answer"))
	}
	if rest, fails := strings.CutPrefix(string(text), "!"); fails {
		fmt.Fprint(os.Stderr, rest)
		os.Exit(1)
	}
	fmt.Print(string(text))
}
