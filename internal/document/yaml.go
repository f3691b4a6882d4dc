package document

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"math/big"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v4"

	"github.com/mcprove/mcprove/internal/finding"
)

// ParseYAML reads the text of a YAML file as the JSON that it spells. A plain scalar is a number only
// when reading it as one loses nothing: 2025-11-25, 010 and "no" all stay strings.
func (f Format) ParseYAML(name string, text []byte) (Node, error) {
	c := converter{format: f, file: &file{name: name, text: text}}
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	var first, second yaml.Node
	if err := decoder.Decode(&first); err != nil {
		return Node{}, c.syntax(err)
	}
	if err := decoder.Decode(&second); err == nil && second.Content[0].Tag != "!!null" {
		return Node{}, c.problem(&second, "a second document begins here", "keep one document in a file")
	} else if err != nil && !errors.Is(err, io.EOF) {
		return Node{}, c.syntax(err)
	}
	if expanded(first.Content[0], map[*yaml.Node]int{}) > min(8<<20+64*len(text), MaxFileSize+4*len(text)) {
		return Node{}, c.problem(first.Content[0], "its aliases expand to over 64 times its size", "use fewer nested aliases, and let none refer to itself")
	}
	if err := c.value(first.Content[0], 1); err != nil {
		return Node{}, err
	}
	n := Of(c.out)
	n.tree.file = c.file
	return n, nil
}

type converter struct {
	format Format
	file   *file
	out    []byte
}

func (c *converter) syntax(err error) error {
	if errors.Is(err, io.EOF) {
		return c.problem(&yaml.Node{Line: 1, Column: 1}, "the file is empty", "write the document into it")
	}
	at, message := &yaml.Node{Line: 1, Column: 1}, err.Error()
	if load, ok := errors.AsType[*yaml.LoadError](err); ok {
		at, message = &yaml.Node{Line: max(1, load.Mark.Line), Column: max(1, load.Mark.Column)}, load.Message
	}
	hint := `indent with spaces, and quote any value that holds ": ", " #", brackets or braces`
	if bytes.HasPrefix(bytes.TrimSpace(c.file.text), []byte("```")) {
		hint = fenceHint
	} else if space := bytes.Index(c.file.text, []byte("\u00a0")); space >= 0 {
		hint = fmt.Sprintf("line %d has a no-break space, which YAML does not take for a space; or %s", c.file.atOffset(space, space).Line, hint)
	}
	return c.problem(at, message, hint)
}

func (c *converter) problem(at *yaml.Node, message, hint string) *finding.Finding {
	problem := c.format.Problem("YAML_INVALID", "%s is not valid YAML: %s", c.file.name, message)
	problem.Hint, problem.Source = hint, c.file.atPlace(placeOf(at))
	return problem
}

func placeOf(n *yaml.Node) place {
	p := place{line: int32(n.Line), column: int32(n.Column)}
	if n.Kind == yaml.ScalarNode && n.Style&(yaml.LiteralStyle|yaml.FoldedStyle) == 0 {
		p.width = int32(utf8.RuneCountInString(n.Value))
		if n.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0 {
			p.width += 2
		}
	}
	return p
}

func resolve(n *yaml.Node) *yaml.Node {
	for n.Kind == yaml.AliasNode {
		n = n.Alias
	}
	return n
}

// expanded tells about how many bytes a value has with its aliases written out, without writing them out.
func expanded(n *yaml.Node, anchored map[*yaml.Node]int) int {
	const endless = math.MaxInt / 2
	n = resolve(n)
	if size, known := anchored[n]; known {
		return size
	}
	size := len(n.Value) + len(`"",`)
	if n.Anchor != "" {
		anchored[n] = endless // until it is known, for an alias inside it
		defer func() { anchored[n] = size }()
	}
	for _, inner := range n.Content {
		size = min(size+expanded(inner, anchored), endless)
	}
	return size
}

func (c *converter) value(n *yaml.Node, depth int) error {
	c.file.places = append(c.file.places, placeOf(n))
	if n = resolve(n); n.Kind == yaml.ScalarNode {
		c.out = appendScalar(c.out, n)
		return nil
	}
	if depth > MaxDepth {
		return c.problem(n, ErrTooDeep.Error(), "flatten the value")
	}
	open, end, content := byte('['), byte(']'), n.Content
	if n.Kind == yaml.MappingNode {
		var err error
		if content, err = c.members(n, nil, map[string]bool{}); err != nil {
			return err
		}
		open, end = '{', '}'
	}
	c.out = append(c.out, open)
	for i := 0; i < len(content); i++ {
		if i > 0 {
			c.out = append(c.out, ',')
		}
		if open == '{' {
			c.file.places = append(c.file.places, placeOf(content[i]))
			c.out = append(append(c.out, Quote(resolve(content[i]).Value)...), ':')
			i++
		}
		if err := c.value(content[i], depth+1); err != nil {
			return err
		}
	}
	c.out = append(c.out, end)
	return nil
}

// members appends a mapping's keys and values in turn, and then those that it merges (<<). It leaves out the keys
// that are taken already.
func (c *converter) members(n *yaml.Node, content []*yaml.Node, taken map[string]bool) (_ []*yaml.Node, err error) {
	var sources []*yaml.Node
	own := map[string]bool{}
	for i := 0; i < len(n.Content); i += 2 {
		key, value := resolve(n.Content[i]), n.Content[i+1]
		switch {
		case key.Kind != yaml.ScalarNode:
			return nil, c.problem(n, "a key here is a list or a mapping", `quote a value that starts with a brace, as in "{{name}}"`)
		case key.Value == "<<" && key.Style == 0 && resolve(value).Kind == yaml.SequenceNode:
			sources = append(sources, resolve(value).Content...)
		case key.Value == "<<" && key.Style == 0:
			sources = append(sources, value)
		case own[key.Value]:
			return nil, c.problem(key, "the key "+string(Quote(key.Value))+" is already in this mapping", "remove one of the two")
		case !taken[key.Value]:
			taken[key.Value], content = true, append(content, n.Content[i], value)
			fallthrough
		default:
			own[key.Value] = true
		}
	}
	for _, source := range sources {
		if resolve(source).Kind != yaml.MappingNode {
			return nil, c.problem(source, "only mappings can be merged", "point << at an anchored mapping")
		} else if content, err = c.members(resolve(source), content, taken); err != nil {
			return nil, err
		}
	}
	return content, nil
}

var (
	looseDecimal = regexp.MustCompile(`^(-?)(?:(0|[1-9][0-9]*)\.?|(0|[1-9][0-9]*|)(\.[0-9]+))([eE][-+]?[0-9]+)?$`)
	prefixedInt  = regexp.MustCompile(`^0(x[0-9a-fA-F]{1,16}|o[0-7]{1,22})$`)
)

func appendScalar(dst []byte, n *yaml.Node) []byte {
	text := n.Value
	if n.Style == 0 || n.Style&yaml.TaggedStyle != 0 && n.Tag != "!!str" {
		switch text {
		case "", "~", "null", "Null", "NULL":
			return append(dst, "null"...)
		case "true", "True", "TRUE", "false", "False", "FALSE":
			return append(dst, strings.ToLower(text)...)
		}
		if strings.IndexByte("-.0123456789", text[0]) >= 0 {
			if parts := looseDecimal.FindStringSubmatch(text); parts != nil {
				whole := parts[2] + parts[3]
				if whole == "" {
					whole = "0"
				}
				return append(dst, parts[1]+whole+parts[4]+parts[5]...)
			}
			if prefixedInt.MatchString(text) {
				number, _ := new(big.Int).SetString(text, 0)
				return number.Append(dst, 10)
			}
		}
	}
	dst, _ = jsontext.AppendQuote(dst, text)
	return dst
}

// AsYAML writes the value as a YAML document that ParseYAML reads back unchanged.
func (n Node) AsYAML() ([]byte, error) {
	var out bytes.Buffer
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	err := errors.Join(encoder.Encode(n.yamlNode()), encoder.Close())
	return out.Bytes(), err
}

func (n Node) yamlNode() *yaml.Node {
	out := &yaml.Node{Kind: yaml.ScalarNode}
	switch n.Kind() {
	case Object:
		out.Kind = yaml.MappingNode
		for key, value := range n.Members() {
			out.Content = append(out.Content, key.yamlNode(), value.yamlNode())
		}
	case Array:
		out.Kind = yaml.SequenceNode
		for _, item := range n.Items() {
			out.Content = append(out.Content, item.yamlNode())
		}
	case String:
		out.Tag, out.Value = "!!str", n.Text()
		if out.Value == "<<" || appendScalar(nil, out)[0] != '"' || strings.ContainsAny(out.Value, "\n\r\t\u0085\u2028\u2029") {
			out.Style = yaml.DoubleQuotedStyle
		}
	default:
		out.Value = string(n.Raw())
	}
	return out
}
