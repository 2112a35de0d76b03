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
	p := newPostgres(t)
	p.tool("initdb", "-U", "postgres", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync")
	return p.serve("ready to accept connections", args)
}

// PostgresGroup starts a primary and then its synchronous standby, with the
// arguments. Once promoted, the standby waits for nobody.
func PostgresGroup(t T, args ...string) *Group {
	t.Helper()
	primary := Postgres(t, append([]string{"-c", "synchronous_standby_names=*"}, args...)...)
	p := newPostgres(t)
	p.tool("pg_basebackup", "-d", primary.URL, "--write-recovery-conf", "--checkpoint=fast", "--no-sync", "--no-manifest")
	nodes := []*Server{primary, p.serve("started streaming WAL", args)}
	return &Group{
		Nodes:   nodes,
		URL:     "postgres://postgres@" + hosts(nodes) + "/postgres?sslmode=disable",
		leads:   func(s *Server) bool { return s.hasLogged(primary.ready) },
		promote: func() { p.tool("pg_ctl", "promote", "--no-wait") },
	}
}

// A postgres is a folder, and the user who runs PostgreSQL's programs in it.
type postgres struct {
	t    T
	dir  string
	attr *syscall.SysProcAttr
}

func newPostgres(t T) postgres {
	t.Helper()
	findPostgres(t, "postgres")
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
	return postgres{t, dir, attr}
}

func findPostgres(t T, program string) string {
	t.Helper()
	return findProgram(t, program, "PostgreSQL (Debian: postgresql)", "/usr/lib/postgresql/*/bin")
}

// command returns the command line of a program that works on the data folder.
func (p postgres) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(findPostgres(p.t, program), append([]string{"-D", filepath.Join(p.dir, "data")}, args...)...)
	cmd.Dir, cmd.SysProcAttr = p.dir, p.attr
	return cmd
}

// tool runs a program to its end.
func (p postgres) tool(program string, args ...string) {
	p.t.Helper()
	if out, err := p.command(program, args...).CombinedOutput(); err != nil {
		p.t.Fatalf("engine: %s: %v\n%s", program, err, out)
	}
}

// serve starts the server, and waits for it to log ready.
func (p postgres) serve(ready string, args []string) *Server {
	p.t.Helper()
	// On SIGQUIT every backend ends at once, saving nothing, and the next
	// start recovers from the log. SIGKILL would leave the backends behind.
	s := &Server{t: p.t, dir: p.dir, ready: ready, crash: syscall.SIGQUIT}
	s.start(func(port string) {
		all := append([]string{"-h", loopback, "-p", port, "-k", ""}, args...)
		s.URL = "postgres://postgres@" + s.Addr + "/postgres?sslmode=disable"
		s.command = func() *exec.Cmd { return p.command("postgres", all...) }
	})
	return s
}
