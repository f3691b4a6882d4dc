package proc

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// family remembers descendants by id and start time, since ids are reused.
type family struct {
	mu   sync.Mutex
	seen map[int]string
}

// watch tracks the trees that are running in this program.
var watch struct {
	sync.Mutex
	adopt   bool
	leaders map[int]bool
	// spared are the children that we had before the first of them started.
	spared []int
}

// AdoptOrphans makes this program the parent of any process that detaches from a tree, so that it too is
// ended, when the last tree stops. Only a program that starts all its children here may call it.
func AdoptOrphans() {
	watch.Lock()
	defer watch.Unlock()
	watch.adopt = true
}

func startWatched(cmd *exec.Cmd) error {
	watch.Lock()
	defer watch.Unlock()
	if len(watch.leaders) == 0 {
		watch.leaders = map[int]bool{}
		if watch.adopt {
			watch.spared = children(os.Getpid())
			_ = unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
		}
	}
	cmd.SysProcAttr.Pdeathsig = syscall.SIGKILL
	err := cmd.Start()
	if err == nil {
		watch.leaders[cmd.Process.Pid] = true
	} else if len(watch.leaders) == 0 && watch.adopt {
		_ = unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 0, 0, 0, 0)
	}
	return err
}

// adopted returns the orphans that have come to us. The caller holds the lock.
func adopted() []int {
	if !watch.adopt {
		return nil
	}
	return slices.DeleteFunc(children(os.Getpid()), func(pid int) bool { return watch.leaders[pid] || slices.Contains(watch.spared, pid) })
}

func (t *tree) release() {
	watch.Lock()
	defer watch.Unlock()
	delete(watch.leaders, t.leader)
	if len(watch.leaders) > 0 || !watch.adopt {
		return
	}
	// Each orphan that dies hands us its own children.
	for deadline := time.Now().Add(2 * time.Second); time.Now().Before(deadline); time.Sleep(time.Millisecond) {
		orphans := adopted()
		if len(orphans) == 0 {
			break
		}
		for _, pid := range orphans {
			_ = syscall.Kill(pid, syscall.SIGKILL)
			_, _ = syscall.Wait4(pid, nil, syscall.WNOHANG, nil)
		}
	}
	_ = unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 0, 0, 0, 0)
}

func children(pid int) (found []int) {
	threads, _ := os.ReadDir(fmt.Sprintf("/proc/%d/task", pid))
	for _, thread := range threads {
		list, _ := os.ReadFile(fmt.Sprintf("/proc/%d/task/%s/children", pid, thread.Name()))
		for field := range strings.FieldsSeq(string(list)) {
			if child, err := strconv.Atoi(field); err == nil {
				found = append(found, child)
			}
		}
	}
	return found
}

// status is what /proc says of a running process. It is zero for one that has ended.
type status struct {
	name, started string
	group         int
}

func statusOf(pid int) status {
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	from, to := bytes.IndexByte(stat, '('), bytes.LastIndexByte(stat, ')')
	fields := strings.Fields(string(stat[to+1:]))
	if from < 0 || len(fields) < 20 || fields[0] == "Z" {
		return status{}
	}
	group, _ := strconv.Atoi(fields[2])
	return status{string(stat[from+1 : to]), fields[19], group}
}

func (t *tree) remember() { t.descendants() }

// descendants returns the tree's running processes, other than its leader.
func (t *tree) descendants() (running []int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	var queue []int
	if statusOf(t.leader).group == t.leader {
		queue = children(t.leader)
	}
	for pid, started := range t.seen {
		if statusOf(pid).started == started {
			queue = append(queue, pid)
		}
	}
	watch.Lock()
	for _, pid := range adopted() {
		if statusOf(pid).group == t.leader {
			queue = append(queue, pid)
		}
	}
	watch.Unlock()
	t.seen = map[int]string{}
	for i := 0; i < len(queue); i++ {
		if pid, s := queue[i], statusOf(queue[i]); s.started != "" && t.seen[pid] == "" {
			t.seen[pid], running, queue = s.started, append(running, pid), append(queue, children(pid)...)
		}
	}
	slices.Sort(running)
	return running
}

func (t *tree) survivors() (names []string) {
	for _, pid := range t.descendants() {
		names = append(names, statusOf(pid).name)
	}
	return names
}

// Reading reports whether the process has taken all that was written to its input.
func (p *Process) Reading() bool {
	unread := 0
	if raw, err := p.Stdin.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { unread, _ = unix.IoctlGetInt(int(fd), unix.TIOCINQ) })
	}
	return unread == 0
}
