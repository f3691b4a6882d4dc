//go:build !windows

package agentcli

import "github.com/mcprove/mcprove/internal/proc"

func commandFor(path string, args []string) (proc.Command, error) {
	return proc.Command{Name: path, Args: args}, nil
}
