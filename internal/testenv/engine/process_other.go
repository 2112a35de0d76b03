//go:build !linux

package engine

import (
	"errors"
	"os/exec"
	"syscall"
)

// dieWithParent does nothing: here only the test's cleanup ends a server.
func dieWithParent(*exec.Cmd) {}

// unprivileged keeps the present user: here tests are not run as root.
func unprivileged(_, _ string) (*syscall.SysProcAttr, error) { return nil, nil }

// freeze is not done here.
func freeze(int) (thaw func(), err error) { return nil, errors.ErrUnsupported }
