//go:build unix

package proc

import (
	"os"
	"os/exec"
	"syscall"

	"golang.org/x/sys/unix"
)

// tree is a process group, with the descendants known to have left it.
type tree struct {
	leader int
	family
}

func startTree(cmd *exec.Cmd) (*tree, error) {
	cmd.SysProcAttr.Setpgid = true
	if err := startWatched(cmd); err != nil {
		return nil, err
	}
	return &tree{leader: cmd.Process.Pid}, nil
}

func (t *tree) terminate() { t.signal(syscall.SIGTERM) }
func (t *tree) kill()      { t.signal(syscall.SIGKILL) }

func (t *tree) signal(signal syscall.Signal) {
	for _, pid := range append(t.descendants(), -t.leader) {
		_ = syscall.Kill(pid, signal) // it may have gone already
	}
}

func killGroupOnCancel(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}

func signalName(state *os.ProcessState) string {
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return unix.SignalName(status.Signal())
	}
	return ""
}
