package document

import (
	"bytes"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
)

// Draft is a user's file being changed in place: its layout, comments, line endings and encoding stay as they are.
type Draft struct {
	// Root is the document as it now stands, an object with at least one member.
	Root   Node
	format Format
	path   string
	text   []byte
	// stored is the file as it was read.
	stored []byte
}

// Draft starts changing a file.
func (f Format) Draft(path string) (d *Draft, err error) {
	d = &Draft{format: f, path: path}
	d.stored, _ = readLimited(path) // ReadText reports the error
	if d.Root, err = f.Load(path); err == nil {
		d.text, err = f.ReadText(path)
	}
	return d, err
}

// Set gives a top-level member a value. A new one goes last.
func (d *Draft) Set(name string, value Node) error {
	want := Obj().Copy(d.Root, name).Set(name, value.Raw()).Node()
	if root, err := d.format.ParseJSON(d.path, d.text); err == nil {
		if old := root.Get(name); old.Exists() {
			return d.splice(want, old.start(), old.start()+len(old.Raw()), d.laidOut(value, old.start()))
		}
		return d.extend(want, root, append(Quote(name), ": "...), value)
	}
	keys := d.Root.children()
	at := slices.IndexFunc(keys, func(key Node) bool { return key.Is(name) })
	start, end := d.lines(keys, at)
	return d.spliceYAML(want, start, end, Obj().Set(name, value.Raw()).Node(), keys[0].Source().Column-1)
}

// Append adds items to a top-level array that has some already.
func (d *Draft) Append(name string, items []jsontext.Value) error {
	list := d.Root.Get(name)
	var all []jsontext.Value
	for _, item := range list.Items() {
		all = append(all, item.Raw())
	}
	want := d.Root.Replace(map[Node]Node{list: Of(Join(append(all, items...)))})
	if root, err := d.format.ParseJSON(d.path, d.text); err == nil {
		return d.extend(want, root.Get(name), nil, Of(Join(items)).List()...)
	}
	keys := d.Root.children()
	start, end := d.lines(keys, slices.IndexFunc(keys, func(key Node) bool { return key.Is(name) }))
	if first := list.Source(); !strings.HasPrefix(first.Marked, "[") {
		return d.spliceYAML(want, end, end, Of(Join(items)), first.Column-1)
	}
	end = start + max(0, bytes.LastIndexByte(d.text[start:end], ']'))
	comma := ""
	if !bytes.HasSuffix(bytes.TrimSpace(d.text[:end]), []byte(",")) {
		comma = ", "
	}
	return d.splice(want, end, end, comma+strings.TrimSuffix(Of(Join(items)).String()[1:], "]"))
}

func (n Node) start() int { return int(n.tree.spans[n.index].start) }

// indentAt returns the space that begins the line at an offset.
func (d *Draft) indentAt(offset int) string {
	line := string(d.text[bytes.LastIndexAny(d.text[:offset], "\r\n")+1 : offset])
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

// laidOut returns JSON for the line at an offset.
func (d *Draft) laidOut(value Node, offset int) string {
	return strings.ReplaceAll(strings.TrimSpace(string(Indented(value.Raw()))), "\n", "\n"+d.indentAt(offset))
}

// extend adds values at the end of a JSON object or array, each behind a label.
func (d *Draft) extend(want, container Node, label []byte, values ...Node) error {
	inside, children := container.Raw(), container.children()
	end, last := container.start()+len(bytes.TrimSpace(inside[:len(inside)-1])), children[len(children)-1].start()
	var added strings.Builder
	for _, value := range values {
		added.WriteString(",\n" + d.indentAt(last) + string(label) + d.laidOut(value, last))
	}
	return d.splice(want, end, end, added.String())
}

// lines returns where a top-level member of a YAML mapping stands, without the comments that follow it.
// For the index -1 that is the empty place after the last one.
func (d *Draft) lines(keys []Node, index int) (start, end int) {
	lines := bytes.SplitAfter(d.text, []byte("\n"))
	first, last := len(lines), len(lines)
	if index >= 0 && index+1 < len(keys) {
		last = min(last, keys[index+1].Source().Line-1)
	}
	for ; last > 0; last-- {
		if line := lines[last-1]; len(bytes.TrimSpace(line)) > 0 && line[0] != '#' && !bytes.HasPrefix(line, []byte("...")) {
			break
		}
	}
	if index >= 0 {
		first = keys[index].Source().Line - 1
	}
	return len(bytes.Join(lines[:min(first, last)], nil)), len(bytes.Join(lines[:last], nil))
}

func (d *Draft) spliceYAML(want Node, start, end int, value Node, indent int) error {
	text, err := value.AsYAML()
	if err != nil {
		return d.format.WriteError(d.path, err)
	}
	var added strings.Builder
	if start > 0 && d.text[start-1] != '\n' {
		added.WriteByte('\n')
	}
	for line := range strings.Lines(string(text)) {
		added.WriteString(strings.Repeat(" ", indent) + line)
	}
	return d.splice(want, start, end, added.String())
}

// splice changes the text, if it then means what it is to mean.
func (d *Draft) splice(want Node, start, end int, added string) error {
	if bytes.Contains(d.text, []byte("\r\n")) {
		added = strings.ReplaceAll(added, "\n", "\r\n")
	}
	text, parse := slices.Concat(d.text[:start], []byte(added), d.text[end:]), d.format.ParseJSON
	if IsYAML(d.path) {
		parse = d.format.ParseYAML
	}
	root, err := parse(d.path, text)
	if err != nil || !Equal(root, want) {
		return d.format.Problem("WRITE_FAILED", "%s is laid out in a way that cannot be changed in place, and was left as it is", d.path).
			Try("write its top level in block style, a key to a line")
	}
	d.Root, d.text = root, text
	return nil
}

// Save writes the file, unless someone else has changed it meanwhile.
func (d *Draft) Save() error {
	if now, _ := readLimited(d.path); !bytes.Equal(now, d.stored) {
		return d.format.Problem("WRITE_FAILED", "%s has changed since it was read, and was left as it is", d.path).Try("run the command again")
	}
	text, err := d.text, error(nil)
	for mark, e := range map[string]encoding.Encoding{
		"\xef\xbb\xbf": unicode.UTF8BOM, "\xff\xfe": unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), "\xfe\xff": unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
	} {
		if bytes.HasPrefix(d.stored, []byte(mark)) {
			text, err = e.NewEncoder().Bytes(text)
		}
	}
	if err == nil {
		err = WriteFile(d.path, text)
	}
	return d.format.WriteError(d.path, err)
}
