package engine

import (
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
)

// Postgres starts a PostgreSQL server with its default, durable settings.
// The arguments are added to its command line, as in Postgres(t, "-c", "fsync=off").
func Postgres(t T, args ...string) *Server {
	t.Helper()
	const install = "PostgreSQL (Debian: postgresql)"
	const debian = "/usr/lib/postgresql/*/bin"
	initdb := findProgram(t, "initdb", install, debian)
	postgres := findProgram(t, "postgres", install, debian)

	// PostgreSQL refuses to run as root, and another user cannot enter t.TempDir.
	dir, err := os.MkdirTemp("", "postgres")
	if err != nil {
		t.Fatalf("engine: %v", err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	attr, err := unprivileged("postgres", dir)
	if err != nil {
		t.Fatalf("engine: running PostgreSQL as its own user: %v", err)
	}
	command := func(program string, args ...string) *exec.Cmd {
		cmd := exec.Command(program, args...)
		cmd.Dir, cmd.SysProcAttr = dir, attr
		return cmd
	}

	data := filepath.Join(dir, "data")
	out, err := command(initdb, "-D", data, "-U", "postgres", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync").CombinedOutput()
	if err != nil {
		t.Fatalf("engine: initdb: %v\n%s", err, out)
	}

	// On SIGQUIT every backend ends at once, saving nothing, and the next
	// start recovers from the log. SIGKILL would leave the backends behind.
	s := &Server{t: t, dir: dir, ready: "database system is ready to accept connections", crash: syscall.SIGQUIT}
	s.start(func(port string) {
		all := append([]string{"-D", data, "-h", loopback, "-p", port, "-k", ""}, args...)
		s.URL = "postgres://postgres@" + s.Addr + "/postgres?sslmode=disable"
		s.command = func() *exec.Cmd { return command(postgres, all...) }
	})
	return s
}
