package cli

import (
	"errors"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
)

// durationFlag takes a duration such as 30s, or a bare number of milliseconds.
type durationFlag struct{ value *time.Duration }

func (durationFlag) Type() string { return "duration" }

func (f durationFlag) String() string {
	if *f.value == 0 {
		return ""
	}
	return f.value.String()
}

func (f durationFlag) Set(text string) (err error) {
	if _, err := strconv.ParseFloat(text, 64); err == nil {
		text += "ms"
	}
	if *f.value, err = time.ParseDuration(text); err != nil || *f.value <= 0 {
		return errors.New("write a positive time, such as 30s, or milliseconds")
	}
	return nil
}

// sizeFlag takes a number of bytes, or of KiB, MiB or GiB.
type sizeFlag struct{ value *int }

func (sizeFlag) Type() string   { return "size" }
func (sizeFlag) String() string { return "" }

func (f sizeFlag) Set(text string) error {
	number := strings.TrimRight(strings.ToLower(text), "kmgib ")
	unit := strings.TrimRight(strings.TrimSpace(strings.ToLower(text)[len(number):]), "ib")
	shift, known := map[string]int{"": 0, "k": 10, "m": 20, "g": 30}[unit]
	n, err := strconv.Atoi(number)
	if err != nil || !known || n < 1 || n > math.MaxInt32>>shift {
		return errors.New("write a size under 2GiB, such as 128MiB")
	}
	*f.value = n << shift
	return nil
}

// countFlag takes a whole number no less than least.
type countFlag struct {
	value *int
	least int
}

func (countFlag) Type() string     { return "n" }
func (f countFlag) String() string { return strconv.Itoa(*f.value) }

func (f countFlag) Set(text string) (err error) {
	if *f.value, err = strconv.Atoi(text); err != nil || *f.value < f.least {
		return errors.New("write a whole number, " + strconv.Itoa(f.least) + " or more")
	}
	return nil
}

// shardFlag takes I/N. Its count is 0 until it is set.
type shardFlag struct{ index, count int }

func (*shardFlag) Type() string   { return "i/n" }
func (*shardFlag) String() string { return "" }

func (f *shardFlag) Set(text string) error {
	index, count, _ := strings.Cut(text, "/")
	f.index, _ = strconv.Atoi(index)
	if f.count, _ = strconv.Atoi(count); f.index < 1 || f.index > f.count {
		return errors.New("write I/N with I from 1 to N, such as 1/4")
	}
	return nil
}

// regexpFlag takes a regular expression.
type regexpFlag struct{ value **regexp.Regexp }

func (regexpFlag) Type() string   { return "regex" }
func (regexpFlag) String() string { return "" }

func (f regexpFlag) Set(text string) (err error) {
	*f.value, err = regexp.Compile(text)
	return err
}

// complete has shells offer a flag's values.
func complete(command *cobra.Command, flag string, values ...string) {
	_ = command.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp)) // it fails only for a flag that is not there
}
