//go:build !linux

package upstream

import (
	"errors"

	"github.com/mcprove/mcprove/internal/proc"
)

var errNotLinux = unavailable{errors.New("it needs Linux")}

func (*Tape) startInNamespace(proc.Command, func(proc.Command) (*proc.Process, error)) (*proc.Process, error) {
	return nil, errNotLinux
}

func (*Tape) startInFence(proc.Command, func(proc.Command) (*proc.Process, error)) (*proc.Process, error) {
	return nil, errNotLinux
}
