package engine

import (
	"os/exec"
	"syscall"
)

// Postgres starts a PostgreSQL server with its default, durable settings.
// The arguments are added to its command line, as in Postgres(t, "-c", "fsync=off").
func Postgres(t T, args ...string) *Server {
	t.Helper()
	fill := []string{"initdb", "-U", "postgres", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync"}
	return startPostgres(t, fill, "ready to accept connections", args)
}

// PostgresGroup starts a primary and then its synchronous standby, with the
// arguments. Once promoted, the standby waits for nobody.
func PostgresGroup(t T, args ...string) *Group {
	t.Helper()
	primary := Postgres(t, append([]string{"-c", "synchronous_standby_names=*"}, args...)...)
	fill := []string{"pg_basebackup", "-d", primary.URL, "--write-recovery-conf", "--checkpoint=fast", "--no-sync", "--no-manifest"}
	nodes := []*Server{primary, startPostgres(t, fill, "started streaming WAL", args)}
	return &Group{
		Nodes:   nodes,
		URL:     postgresURL(nodes...),
		leads:   func(s *Server) bool { return s.hasLogged(primary.ready) },
		promote: func() { nodes[1].postgresTool("pg_ctl", "promote", "--no-wait") },
	}
}

// startPostgres runs the command that fills the data folder, and starts a server on it.
func startPostgres(t T, fill []string, ready string, args []string) *Server {
	t.Helper()
	program, s := findPostgres(t, "postgres"), newServer(t, ready)
	// On SIGQUIT every backend ends at once, saving nothing, and the next
	// start recovers from the log. SIGKILL would leave the backends behind.
	s.URL, s.crash = postgresURL(s), syscall.SIGQUIT
	var err error
	s.attr, err = unprivileged("postgres", s.dir) // it refuses to run as root
	check(t, err)
	s.postgresTool(fill[0], fill[1:]...)
	return s.start(program, append([]string{"-D", "data", "-h", loopback, "-p", s.port, "-k", ""}, args...)...)
}

func postgresURL(servers ...*Server) string {
	return "postgres://postgres@" + hosts(servers) + "/postgres?sslmode=disable"
}

func findPostgres(t T, program string) string {
	t.Helper()
	return findProgram(t, program, "PostgreSQL (Debian: postgresql)", "/usr/lib/postgresql/*/bin")
}

// postgresTool runs a program on the server's data folder, to its end.
func (s *Server) postgresTool(program string, args ...string) {
	s.t.Helper()
	cmd := exec.Command(findPostgres(s.t, program), append([]string{"-D", "data"}, args...)...)
	cmd.Dir, cmd.SysProcAttr = s.dir, s.attr
	if out, err := cmd.CombinedOutput(); err != nil {
		s.t.Fatalf("engine: %s: %v\n%s", program, err, out)
	}
}
