package engine

import (
	"fmt"
	"os"
	"os/exec"
	"os/user"
	"slices"
	"strconv"
	"strings"
	"syscall"
)

// dieWithParent ends the server even if the test panics or is killed.
func dieWithParent(cmd *exec.Cmd) {
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = new(syscall.SysProcAttr)
	}
	cmd.SysProcAttr.Pdeathsig = syscall.SIGKILL
}

// unprivileged returns attributes that run a command as the named user, and
// gives dir to that user. It returns nil unless this process runs as root.
func unprivileged(name, dir string) (*syscall.SysProcAttr, error) {
	if os.Geteuid() != 0 {
		return nil, nil
	}
	u, err := user.Lookup(name)
	if err != nil {
		return nil, err
	}
	uid, uidErr := strconv.ParseUint(u.Uid, 10, 31)
	gid, gidErr := strconv.ParseUint(u.Gid, 10, 31)
	if uidErr != nil || gidErr != nil {
		return nil, fmt.Errorf("user %s has the unusable IDs %s:%s", name, u.Uid, u.Gid)
	}
	credential := &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
	return &syscall.SysProcAttr{Credential: credential}, os.Chown(dir, int(uid), int(gid))
}

// freeze stops a process and its children, which PostgreSQL puts in groups of
// their own. thaw undoes what was done, even after an error.
func freeze(pid int) (thaw func(), err error) {
	var stopped []int
	thaw = func() {
		for _, pid := range stopped {
			_ = syscall.Kill(pid, syscall.SIGCONT) // fails only if the process has ended
		}
	}
	if err := syscall.Kill(pid, syscall.SIGSTOP); err != nil {
		return thaw, err
	}
	stopped = append(stopped, pid) // it reaps no child now, so their IDs stay theirs
	children, err := os.ReadFile(fmt.Sprintf("/proc/%d/task/%[1]d/children", pid))
	for field := range strings.FieldsSeq(string(children)) {
		if child, err := strconv.Atoi(field); err == nil && syscall.Kill(child, syscall.SIGSTOP) == nil {
			stopped = append(stopped, child)
		}
	}
	slices.Reverse(stopped) // and the parent is the last to wake
	return thaw, err
}
