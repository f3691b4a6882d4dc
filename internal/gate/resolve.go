package gate

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/mcprove/mcprove/internal/finding"
	"github.com/mcprove/mcprove/internal/target"
	"github.com/mcprove/mcprove/internal/wire"
)

var interpreters = map[string]string{
	".js": "node", ".mjs": "node", ".cjs": "node", ".ts": "node", ".mts": "node", ".py": "python3", ".rb": "ruby", ".php": "php",
	".sh": "sh", ".go": "go run", ".jar": "java -jar", ".dll": "dotnet",
}

// Resolve returns the entry's server. A target of mcp-probe's kind is a URL, a file, a program or an npm package,
// and only what is plainly a package's name is ever fetched.
func (e *Entry) Resolve() (target.Target, error) {
	t, written := e.Target, e.Written
	if written == "" {
		return t, nil
	}
	if lower := strings.ToLower(written); strings.HasPrefix(lower, "http://") || strings.HasPrefix(lower, "https://") || t.Transport == wire.HTTP || t.Transport == wire.SSE {
		t.URL = written
		if t.Transport == wire.Stdio {
			t.Transport = ""
		}
		return t, nil
	}
	words, err := e.command()
	if err != nil {
		return t, err
	}
	t.Command, t.Args, t.Headers = words[0], append(append(words[1:], e.ServerArgs...), t.Args...), nil
	return t, nil
}

func (e *Entry) command() ([]string, error) {
	name, explicit := strings.CutPrefix(e.Written, "npm:")
	if explicit || strings.HasPrefix(name, "@") {
		return []string{"npx", "--yes", name}, nil
	}
	path := name
	if !filepath.IsAbs(path) {
		path = filepath.Join(e.Dir, path)
	}
	if e.Dir != "" || e.Target.Cwd != "" {
		path, _ = filepath.Abs(path)
	} else if !filepath.IsAbs(path) && !strings.HasPrefix(path, "..") {
		path = "." + string(filepath.Separator) + path
	}
	interpreter := strings.Fields(interpreters[strings.ToLower(filepath.Ext(name))])
	looksLikeFile := len(interpreter) > 0 || strings.ContainsAny(name, `/\`) || strings.HasPrefix(name, ".")
	info, err := os.Stat(path)
	_, notExecutable := exec.LookPath(path)
	_, notOnPath := exec.LookPath(name)
	switch {
	case err == nil && len(interpreter) > 0:
		if _, missing := exec.LookPath(interpreter[0]); missing != nil && interpreter[0] == "python3" {
			interpreter[0] = "python"
		}
		return append(interpreter, path), nil
	case notExecutable == nil && looksLikeFile:
		return []string{path}, nil
	case looksLikeFile && (err == nil && (!info.IsDir() || exists(filepath.Join(path, "package.json")) || exists(filepath.Join(path, "index.js"))) || exists(path+".js")):
		return []string{"node", path}, nil
	case looksLikeFile:
		return nil, finding.New("TARGET_NOT_FOUND", "there is no file %s", path).Try("check the path, and build the server first if it needs that")
	case notOnPath == nil:
		return []string{name}, nil
	case notExecutable == nil:
		return []string{path}, nil
	case e.Dir != "" && !strings.ContainsAny(name, " \t") && !strings.HasPrefix(name, "-"):
		return []string{"npx", "--yes", name}, nil
	}
	return nil, finding.New("TARGET_NOT_FOUND", "%q is neither a file nor a program on PATH", name).
		Try("for an npm package write npm:%s; for a command with arguments, put -- before it", name)
}
