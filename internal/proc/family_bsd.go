//go:build unix && !linux

package proc

import "os/exec"

// family is empty: without /proc, a tree is its process group.
type family struct{}

func startWatched(cmd *exec.Cmd) error { return cmd.Start() }
func (family) descendants() []int      { return nil }
func (family) release()                {}
