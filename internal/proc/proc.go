// Package proc starts child processes without a shell, and ends them with everything they started.
package proc

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"sync"
	"syscall"
	"time"
)

// Command says what to start.
type Command struct {
	Name string
	Args []string
	// Env is the whole environment; nil means ours.
	Env []string
	Dir string
	// OnLine, if set, is given each line that goes to the Log.
	OnLine func(string)
	// Enclosure, if set, starts it. Files and Attributes are for its use: more descriptors, and the system's settings.
	Enclosure  Enclosure
	Files      []*os.File
	Attributes *syscall.SysProcAttr
}

// Enclosure starts commands in surroundings of its own.
type Enclosure interface {
	// Start has start run the command, in whatever form the surroundings need.
	Start(c Command, start func(Command) (*Process, error)) (*Process, error)
	// Dial connects to an address, which may be inside them.
	Dial(ctx context.Context, network, address string) (net.Conn, error)
}

// Process is a running child. Stop must be called on it.
type Process struct {
	Stdin  *os.File
	Stdout *os.File
	// Log holds the end of what it wrote to stderr.
	Log *Log

	cmd     *exec.Cmd
	tree    *tree
	stderr  *os.File
	exited  chan struct{}
	drained chan struct{}
	stop    sync.Once
}

// grace is how long a process gets to obey each request to end.
const grace = 500 * time.Millisecond

// Start starts a command with pipes to its input and output.
func Start(c Command) (*Process, error) { return start(c, false) }

// StartLogged starts a command whose output goes to its Log, as its stderr does.
func StartLogged(c Command) (*Process, error) { return start(c, true) }

func start(c Command, logOutput bool) (*Process, error) {
	if enclosure := c.Enclosure; enclosure != nil {
		c.Enclosure = nil
		return enclosure.Start(c, func(c Command) (*Process, error) { return start(c, logOutput) })
	}
	cmd := exec.Command(c.Name, c.Args...)
	cmd.Env, cmd.Dir, cmd.ExtraFiles, cmd.SysProcAttr = c.Env, c.Dir, c.Files, cmp.Or(c.Attributes, new(syscall.SysProcAttr))
	// With pipes of our own, Wait does not wait for grandchildren that hold them open.
	inRead, inWrite, inErr := os.Pipe()
	outRead, outWrite, outErr := os.Pipe()
	logRead, logWrite, logErr := os.Pipe()
	defer closeAll(inRead, outWrite, logWrite)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = inRead, outWrite, logWrite
	if logOutput {
		cmd.Stdout = logWrite
	}
	p := &Process{
		Stdin: inWrite, Stdout: outRead, Log: new(Log), cmd: cmd, stderr: logRead,
		exited: make(chan struct{}), drained: make(chan struct{}),
	}
	err := errors.Join(inErr, outErr, logErr)
	if err == nil {
		p.tree, err = startTree(cmd)
	}
	if err != nil {
		closeAll(inWrite, outRead, logRead)
		return nil, err
	}
	go func() {
		if c.OnLine != nil {
			for lines := bufio.NewReaderSize(io.TeeReader(logRead, p.Log), logBytes); ; {
				line, _, err := lines.ReadLine()
				if err != nil {
					break
				}
				c.OnLine(string(line))
			}
		}
		_, _ = io.Copy(p.Log, logRead)
		close(p.drained)
	}()
	go func() {
		_ = cmd.Wait() // Exit reports the outcome
		close(p.exited)
	}()
	return p, nil
}

func closeAll(files ...*os.File) {
	for _, file := range files {
		_ = file.Close()
	}
}

// Exited is closed once the process itself has ended.
func (p *Process) Exited() <-chan struct{} { return p.exited }

// Wait reports whether the process ends within the given time.
func (p *Process) Wait(limit time.Duration) bool { return closedWithin(p.exited, limit) }

func closedWithin(done <-chan struct{}, limit time.Duration) bool {
	select {
	case <-done:
		return true
	default:
	}
	select {
	case <-done:
		return true
	case <-time.After(limit):
		return false
	}
}

// Exit is how a process ended: by a signal if Signal is set, else with Code.
type Exit struct {
	Code   int
	Signal string
}

// String describes the ending, to follow "the server".
func (e Exit) String() string {
	if e.Signal != "" {
		return "was killed by " + e.Signal
	}
	return fmt.Sprintf("exited with status %d", e.Code)
}

// Exit returns how the process ended, or nil while it runs. By then its last words are in the Log.
func (p *Process) Exit() *Exit {
	select {
	case <-p.exited:
		closedWithin(p.drained, 100*time.Millisecond)
		return &Exit{p.cmd.ProcessState.ExitCode(), signalName(p.cmd.ProcessState)}
	default:
		return nil
	}
}

// CloseInput ends the process's input, and reports whether it then exits within the given time.
func (p *Process) CloseInput(limit time.Duration) bool {
	p.tree.remember()
	_ = p.Stdin.Close()
	return p.Wait(limit)
}

// Survivors names the descendants that are still running. It knows them on Linux only.
func (p *Process) Survivors() []string { return p.tree.survivors() }

// Stop closes the process's input, then asks its whole tree to end, then kills what is left.
// It leaves Stdout open, so that the last of the output can be read.
func (p *Process) Stop() { p.end(grace) }

// Terminate is Stop for a process that does not watch its input.
func (p *Process) Terminate() { p.end(0) }

func (p *Process) end(patience time.Duration) {
	p.stop.Do(func() {
		if !p.CloseInput(patience) {
			p.tree.terminate()
			p.Wait(grace)
		}
		p.tree.kill()
		<-p.exited
		p.tree.release()
		closedWithin(p.drained, 100*time.Millisecond)
		_ = p.stderr.Close()
	})
}

// Run runs a command to its end and returns the end of its output. What it leaves running is its own
// business, such as a database that it restarted, unless ctx ends first.
func Run(ctx context.Context, c Command) (*Log, error) {
	// A file, unlike a pipe, stays writable for whatever the command leaves behind.
	output, err := os.CreateTemp("", "mcprove-output-")
	if err != nil {
		return new(Log), err
	}
	defer os.Remove(output.Name())
	defer output.Close()
	cmd := exec.CommandContext(ctx, c.Name, c.Args...)
	cmd.Env, cmd.Dir, cmd.Stdout, cmd.Stderr = c.Env, c.Dir, output, output
	killGroupOnCancel(cmd)
	err = cmd.Run()
	log := new(Log)
	size, _ := output.Seek(0, io.SeekEnd)
	_, _ = io.Copy(log, io.NewSectionReader(output, max(0, size-2*logBytes), 2*logBytes))
	return log, err
}
