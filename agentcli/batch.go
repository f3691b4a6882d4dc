package agentcli

import (
	"errors"
	"regexp"
	"strings"
)

var beforeQuote = regexp.MustCompile(`(\\+)("|$)`)

// batchLine returns the command line on which cmd.exe hands a batch file its arguments unchanged. Inside quotes only
// the quote and the percent sign mean anything to it; the latter is followed by a variable that expands to nothing.
func batchLine(path string, args []string) (string, error) {
	line := `cmd.exe /d /e:on /v:off /s /c "`
	for i, word := range append([]string{path}, args...) {
		if strings.ContainsAny(word, "\r\n\x00") {
			return "", errors.New("a batch file cannot be given an argument with a line break")
		} else if i > 0 {
			line += " "
		}
		line += `"` + strings.NewReplacer(`"`, `""`, `%`, `%%cd:~,%`).Replace(beforeQuote.ReplaceAllString(word, "$1$1$2")) + `"`
	}
	if len(line) >= 8191 {
		return "", errors.New("the arguments are too long for a batch file")
	}
	return line + `"`, nil
}
