package suite

import (
	"os"

	"github.com/mcprove/mcprove/internal/document"
)

// Snapshots are the stored bodies of a suite's snapshot assertions, by case id.
type Snapshots struct {
	File    string
	Stored  map[string]document.Node
	changed bool
}

const snapshotFormat document.Format = "SNAPSHOT"

// LoadSnapshots reads the file beside a suite, if there is one.
func LoadSnapshots(s *Suite) (*Snapshots, error) {
	snapshots := &Snapshots{File: s.File + ".snap", Stored: map[string]document.Node{}}
	if _, err := os.Stat(snapshots.File); err != nil {
		return snapshots, nil
	}
	text, err := snapshotFormat.ReadText(snapshots.File)
	if err != nil {
		return nil, err
	}
	root, err := snapshotFormat.ParseJSON(snapshots.File, text)
	if err != nil {
		return nil, err
	}
	if !document.Equal(root.Get("snapshotVersion"), document.From(1)) || root.Get("snapshots").Kind() != document.Object {
		return nil, snapshotFormat.Problem("FORMAT_UNSUPPORTED", "%s is not a snapshot file that this mcprove reads", snapshots.File).
			Try("upgrade mcprove if a later one wrote it; else delete it and run with --update")
	}
	snapshots.Stored = root.Get("snapshots").Map()
	return snapshots, nil
}

// SnapshotKey names the snapshot of a case's assertion.
func SnapshotKey(c *Case, a *Assertion) string {
	if from := a.Node.Get("from").Text(); from != "" && from != "body" {
		return c.ID + " from " + from
	}
	return c.ID
}

// Set stores a snapshot, until Save.
func (s *Snapshots) Set(key string, value document.Node) { s.Stored[key], s.changed = value, true }

// Save writes the snapshots in the suite's order, and drops those that it no longer has an assertion for.
func (s *Snapshots) Save(suite *Suite) error {
	kept, all := map[string]bool{}, document.Obj()
	for _, steps := range [][]*Case{suite.Setup, suite.Cases, suite.Teardown} {
		for _, c := range steps {
			for i := range c.Assertions {
				if key := SnapshotKey(c, &c.Assertions[i]); c.Assertions[i].Type == "snapshot" && s.Stored[key].Exists() && !kept[key] {
					kept[key] = true
					all.Set(key, s.Stored[key].Raw())
				}
			}
		}
	}
	if !s.changed && len(kept) == len(s.Stored) {
		return nil
	}
	text := document.Obj().Set("snapshotVersion", []byte("1")).Set("snapshots", all.Bytes()).Bytes()
	return snapshotFormat.WriteError(s.File, document.WriteFile(s.File, document.Indented(text)))
}
