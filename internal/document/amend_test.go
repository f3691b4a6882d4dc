package document

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
)

func TestDraftKeepsTheRest(t *testing.T) {
	for before, after := range map[string]string{
		"\ufeff{\r\n\t\"a\": [1],\r\n\t\"b\": 0\r\n}": "\ufeff{\r\n\t\"a\": [1,\r\n\t2],\r\n\t\"b\": 3\r\n}",
		"# c\r\nb:\r\n  x: 1\r\n\r\n# d\r\na:\r\n- 1": "# c\r\nb: 3\r\n\r\n# d\r\na:\r\n- 1\r\n- 2\r\n",
		"---\na: [1] # c\n...\n":                      "---\na: [1, 2] # c\nb: 3\n...\n",
		"a:\n    - 1\n# c\n":                          "a:\n    - 1\n    - 2\nb: 3\n# c\n",
	} {
		name := "f.yaml"
		if strings.Contains(before, "{") {
			name = "f.json"
		}
		path := filepath.Join(t.TempDir(), name)
		if err := os.WriteFile(path, []byte(before), 0o600); err != nil {
			t.Fatal(err)
		}
		d, err := Format("F").Draft(path)
		for _, step := range []func() error{func() error { return d.Append("a", []jsontext.Value{[]byte("2")}) }, func() error { return d.Set("b", From(3)) }, d.Save} {
			if err == nil {
				err = step()
			}
		}
		if got, _ := os.ReadFile(path); err != nil || string(got) != after {
			t.Errorf("%q became %q: %v", before, got, err)
		}
	}
}
