//go:build linux

// Command benchmarks times whole processes in alternating runs, and prints ratios beside their goals.
// Run it with scripts/bench.
package main

import (
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
)

var groups = []struct {
	name string
	run  func()
}{{"test", benchTest}, {"mock", benchMock}, {"check", benchCheck}, {"gate", benchGate}, {"generate", benchGenerate}, {"session", benchSession}, {"dashboard", benchDashboard}}

var missed bool

func main() {
	// The files of a group go to the empty home.
	if err := os.Chdir(os.Getenv("HOME")); err != nil {
		log.Fatal(err)
	}
	for _, group := range groups {
		if len(os.Args) == 1 || slices.Contains(os.Args[1:], group.name) {
			fmt.Printf("== %s\n", group.name)
			group.run()
		}
	}
	if missed {
		os.Exit(1)
	}
}

// cost is a command's wall time in each round, in milliseconds, and its greatest resident memory in megabytes.
type cost struct {
	ms []float64
	mb float64
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

// over is the median of the ratios within each round, which a machine's drifting speed disturbs least.
func (c cost) over(other cost) float64 {
	ratios := make([]float64, len(c.ms))
	for i := range ratios {
		ratios[i] = c.ms[i] / other.ms[i]
	}
	return median(ratios)
}

// measure runs the commands in turn, for the given rounds. Each must succeed.
func measure(rounds int, commands ...string) []cost {
	costs := make([]cost, len(commands))
	for range rounds {
		for i, line := range commands {
			words := strings.Fields(line)
			command := exec.Command(words[0], words[1:]...)
			output, err := os.Create("output")
			if err != nil {
				log.Fatal(err)
			}
			command.Stdout, command.Stderr = output, output
			began := time.Now()
			if err := command.Run(); err != nil {
				text, _ := os.ReadFile("output")
				log.Fatalf("%s: %v\n%s", line, err, text[max(0, len(text)-2000):])
			}
			costs[i].ms = append(costs[i].ms, float64(time.Since(began))/float64(time.Millisecond))
			costs[i].mb = max(costs[i].mb, float64(command.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)*1024/1e6)
			_ = output.Close()
		}
	}
	for i, line := range commands {
		fmt.Printf("   %9.1f ms %6.1f MB  %s\n", median(costs[i].ms), costs[i].mb, strings.TrimPrefix(line, os.Getenv("PEERS")))
	}
	return costs
}

// atMost prints a figure beside its goal.
func atMost(what string, figure, goal float64) {
	verdict := "ok    "
	if figure > goal {
		verdict, missed = "MISSED", true
	}
	fmt.Printf("%s %s: %.2f (goal: at most %v)\n", verdict, what, figure, goal)
}

// write makes a file of a head, count items separated by commas with $N for their number, and a tail.
// It streams, since a child's peak memory starts from ours.
func write(path, head, item string, count int, tail string) {
	err := os.MkdirAll(filepath.Dir(path), 0o700)
	var file *os.File
	if err == nil {
		file, err = os.Create(path)
	}
	if err != nil {
		log.Fatal(err)
	}
	defer file.Close()
	fmt.Fprint(file, head)
	for i := range count {
		if i > 0 {
			fmt.Fprint(file, ",\n")
		}
		fmt.Fprint(file, strings.ReplaceAll(item, "$N", fmt.Sprint(i)))
	}
	fmt.Fprint(file, tail)
}
