package document

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tailscale/hujson"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/mcprove/mcprove/internal/finding"
)

// MaxFileSize is the largest input file that is read.
const MaxFileSize = 256 << 20

// Format names a kind of input file. It is the prefix of the codes that reading one can give,
// as SUITE is of SUITE_READ_FAILED.
type Format string

// Problem returns a finding whose code has the format's prefix.
func (f Format) Problem(suffix, format string, args ...any) *finding.Finding {
	return finding.New(string(f)+"_"+suffix, format, args...)
}

// ReadText reads a file as UTF-8, or as whatever its byte order mark says.
func (f Format) ReadText(path string) ([]byte, error) {
	data, err := readLimited(path)
	if err != nil {
		problem := f.Problem("READ_FAILED", "cannot read %s: %v", path, Reason(err)).Try("check the path and its permissions")
		if errors.Is(err, errTooLarge) {
			problem.Try("split it into smaller files")
		} else if near := nearestFile(path); errors.Is(err, fs.ErrNotExist) && near != "" {
			problem.Try("did you mean %s?", near)
		}
		return nil, problem
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil || !utf8.Valid(text) || bytes.IndexByte(text, 0) >= 0 {
		problem := f.Problem("ENCODING_INVALID", "%s is not UTF-8 text, and has no byte order mark to say what it is", path).
			Try("save it as UTF-8")
		at := max(0, bytes.IndexFunc(text, func(r rune) bool { return r == utf8.RuneError || r == 0 }))
		problem.Source = (&file{name: path, text: text}).atOffset(at, at+1)
		return nil, problem
	}
	return text, nil
}

var errTooLarge = errors.New("it is over the limit of 256 MiB for an input file")

func readLimited(path string) ([]byte, error) {
	in, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer in.Close()
	info, err := in.Stat()
	if err != nil {
		return nil, err
	}
	if info.Size() > MaxFileSize {
		return nil, errTooLarge
	}
	buffer := bytes.NewBuffer(make([]byte, 0, info.Size()+bytes.MinRead))
	if _, err := buffer.ReadFrom(io.LimitReader(in, MaxFileSize+1)); err != nil {
		return nil, err
	}
	if buffer.Len() > MaxFileSize {
		return nil, errTooLarge
	}
	return buffer.Bytes(), nil
}

func nearestFile(path string) string {
	entries, _ := os.ReadDir(filepath.Dir(path))
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
	}
	if near := finding.Nearest(filepath.Base(path), names); near != "" {
		return filepath.Join(filepath.Dir(path), near)
	}
	return ""
}

// Reason strips the operation and path from a file error, for messages that name them already.
func Reason(err error) error {
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		return pathError.Err
	}
	return err
}

// IsYAML reports whether a file's name says that it holds YAML.
func IsYAML(path string) bool {
	extension := strings.ToLower(filepath.Ext(path))
	return extension == ".yaml" || extension == ".yml"
}

func (f Format) checkExtension(path string) error {
	if !IsYAML(path) && !strings.EqualFold(filepath.Ext(path), ".json") {
		return f.Problem("FORMAT_UNSUPPORTED", "%s is neither a JSON nor a YAML file", path).Try("name a file that ends in .json, .yaml or .yml")
	}
	return nil
}

// Load reads a JSON or YAML file, by its extension.
func (f Format) Load(path string) (Node, error) {
	if err := f.checkExtension(path); err != nil {
		return Node{}, err
	}
	text, err := f.ReadText(path)
	if err != nil {
		return Node{}, err
	}
	if IsYAML(path) {
		return f.ParseYAML(path, text)
	}
	return f.ParseJSON(path, text)
}

// LoadCommented reads JSON that may have comments and trailing commas, as editors' settings do.
func (f Format) LoadCommented(path string) (Node, error) {
	text, err := f.ReadText(path)
	if err != nil {
		return Node{}, err
	}
	if _, err := Parse(text); err != nil && !errors.Is(err, ErrTooDeep) {
		if standard, err := hujson.Standardize(append(bytes.Clone(text), '\n')); err == nil {
			text = standard // comments became spaces, so every position stands
		}
	}
	return f.ParseJSON(path, text)
}

// ParseJSON reads the text of a JSON file. Duplicate names are an error, since one of them would be lost.
func (f Format) ParseJSON(name string, text []byte) (Node, error) {
	source := &file{name: name, text: text}
	n, err := parse(text, false)
	if syntax, ok := errors.AsType[*SyntaxError](err); ok {
		problem := f.Problem("JSON_INVALID", "%s is not valid JSON: %v", name, syntax.Err)
		problem.Hint, problem.Source = syntaxHint(text, syntax), source.atOffset(syntax.Offset, syntax.Offset+1)
		return Node{}, problem
	}
	n.tree.file = source
	return n, nil
}

const fenceHint = "remove the lines of backticks, which belong to Markdown"

func syntaxHint(text []byte, syntax *SyntaxError) string {
	found, _ := utf8.DecodeRune(text[syntax.Offset:])
	switch {
	case errors.Is(syntax, jsontext.ErrDuplicateName):
		return "this key is already in the object; remove one of the two"
	case errors.Is(syntax, ErrTooDeep):
		return "flatten the value"
	case len(bytes.TrimSpace(text)) == 0:
		return "the file is empty"
	case syntax.Offset == len(text):
		return "a closing quote, bracket or brace is missing"
	case found == '`':
		return fenceHint
	case found == '/' || found == '#':
		return "JSON has no comments; remove it, or write the file as YAML"
	case found == ',':
		return "remove the comma: JSON allows none before a closing bracket"
	case strings.ContainsRune("'“”‘’", found):
		return `JSON strings take straight double quotes (")`
	case found == '\\':
		return `inside a string, write a backslash as \\`
	case found >= utf8.RuneSelf:
		return "replace this character, which may be a full-width or no-break one, with plain ASCII"
	}
	return "look for a missing comma, colon or quote just before this place"
}
