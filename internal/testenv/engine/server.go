package engine

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"time"
)

// T is the part of testing.TB that a server needs.
type T interface {
	Helper()
	Fatalf(format string, args ...any)
	Skipf(format string, args ...any)
	Cleanup(func())
	TempDir() string
}

const (
	loopback = "127.0.0.1"

	startTimeout = 2 * time.Minute // a busy machine starts a JVM slowly
	pollInterval = 20 * time.Millisecond
	startTries   = 3

	// Ports come from below the range that the kernel gives to outgoing
	// connections, so that a killed server finds its port free again.
	// No engine's default port is in this range.
	firstPort = 17000
	portCount = 9000
)

var errExited = errors.New("the process ended")

// A Server is one server process. The zero Server does not work. Only the
// test's own goroutine may call the methods, since they can fail the test.
type Server struct {
	Addr string // host:port
	URL  string // what the engine's driver connects with

	t       T
	dir     string
	ready   string           // the log holds this once the server answers
	command func() *exec.Cmd // builds the command line, afresh for each run
	crash   os.Signal        // ends the server with no time to save; nil means kill

	process *os.Process   // nil while the server is down
	exited  chan struct{} // closed when process has ended
	thaw    func()        // lets the processes run again; nil unless they are frozen
}

// Kill ends the server as a crash would, and waits until it has gone.
// It does nothing to a server that is down.
func (s *Server) Kill() {
	if s.process == nil {
		return
	}
	if s.crash == nil || s.process.Signal(s.crash) != nil {
		_ = s.process.Kill() // fails only if the process has ended
	}
	s.Thaw() // a stopped process takes no signal but SIGKILL
	<-s.exited
	s.process = nil
}

// Freeze stops every process of the server, as a hung machine would. The
// system still accepts connections for it, and nothing answers them.
func (s *Server) Freeze() {
	s.t.Helper()
	var err error
	switch s.thaw, err = freeze(s.process.Pid); {
	case errors.Is(err, errors.ErrUnsupported):
		s.t.Skipf("engine: a server cannot be frozen on %s", runtime.GOOS)
	case err != nil:
		s.t.Fatalf("engine: freezing %s: %v", s.Addr, err)
	}
}

// Thaw undoes Freeze. It does nothing to a server that is not frozen.
func (s *Server) Thaw() {
	if s.thaw != nil {
		s.thaw()
		s.thaw = nil
	}
}

// Restart kills the server if it is up, starts it on the same port and
// folder, and waits until it answers.
func (s *Server) Restart() {
	s.t.Helper()
	s.Kill()
	if err := s.run(); err != nil {
		s.t.Fatalf("%v", err)
	}
}

// Revive restarts the server if it is down.
func (s *Server) Revive() {
	s.t.Helper()
	if s.process == nil {
		s.Restart()
	}
}

// start runs the server for the first time. configure sets the addresses and
// the command for a port. It is called again if the process ends at once,
// as it does when another program has just taken the port.
func (s *Server) start(configure func(port string)) {
	s.t.Helper()
	s.t.Cleanup(s.Kill)
	for try := 1; ; try++ {
		port := freePort(s.t)
		s.Addr = net.JoinHostPort(loopback, port)
		configure(port)
		err := s.run()
		if err == nil {
			return
		}
		if try == startTries || !errors.Is(err, errExited) {
			s.t.Fatalf("%v", err)
		}
	}
}

// run starts the process and waits until it is ready.
func (s *Server) run() error {
	log, err := os.Create(s.logPath())
	if err != nil {
		return fmt.Errorf("engine: %w", err)
	}
	defer log.Close()

	cmd := s.command()
	cmd.Dir, cmd.Stdout, cmd.Stderr = s.dir, log, log
	dieWithParent(cmd)
	started, exited := make(chan error), make(chan struct{})
	go func() {
		// Linux takes the parent to be the thread that started the child.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		defer close(exited)
		err := cmd.Start()
		started <- err
		if err == nil {
			_ = cmd.Wait() // the log says more than the exit status
		}
	}()
	if err := <-started; err != nil {
		return fmt.Errorf("engine: %w", err)
	}
	s.process, s.exited = cmd.Process, exited
	return s.awaitLog(s.ready)
}

func (s *Server) port() string { return strings.TrimPrefix(s.Addr, loopback+":") }

func (s *Server) logPath() string { return filepath.Join(s.dir, "server.log") }

// write puts a file in the server's folder, and returns its path.
func (s *Server) write(name, content string) string {
	s.t.Helper()
	path := filepath.Join(s.dir, name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		s.t.Fatalf("engine: %v", err)
	}
	return path
}

// hasLogged reports whether the latest process has logged text, in either letter case.
func (s *Server) hasLogged(text string) bool {
	log, err := os.ReadFile(s.logPath())
	return err == nil && bytes.Contains(bytes.ToLower(log), bytes.ToLower([]byte(text)))
}

func (s *Server) awaitLog(text string) error {
	return s.await(fmt.Sprintf("the log line %q", text), func() bool { return s.hasLogged(text) })
}

// mustAwait is await that fails the test.
func (s *Server) mustAwait(what string, done func() bool) {
	s.t.Helper()
	if err := s.await(what, done); err != nil {
		s.t.Fatalf("%v", err)
	}
}

// await polls done. If the process ends or takes too long, it is left down,
// and the error holds the end of its log.
func (s *Server) await(what string, done func() bool) error {
	timeout := time.After(startTimeout)
	for !done() {
		var cause error
		select {
		case <-time.After(pollInterval):
			continue
		case <-s.exited:
			cause = errExited
		case <-timeout:
			cause = os.ErrDeadlineExceeded
		}
		s.Kill()
		log, _ := os.ReadFile(s.logPath()) // without a log, the cause stands alone
		return fmt.Errorf("engine: waiting for %s on %s: %w\n%s", what, s.Addr, cause, log[max(0, len(log)-4096):])
	}
	return nil
}

// freePort returns a loopback port on which nothing listens. It holds the UDP
// port of that number until the test ends. That tells the tests in other
// processes to keep off, even while the server is down.
func freePort(t T) string {
	t.Helper()
	var err error
	for range 100 {
		port := strconv.Itoa(firstPort + rand.IntN(portCount))
		if err = reserve(t, net.JoinHostPort(loopback, port)); err == nil {
			return port
		}
	}
	t.Fatalf("engine: no free port: %v", err)
	return ""
}

func reserve(t T, addr string) error {
	claim, err := net.ListenPacket("udp", addr)
	if err != nil {
		return err
	}
	t.Cleanup(func() { _ = claim.Close() })
	l, err := net.Listen("tcp", addr)
	if err != nil {
		return err
	}
	return l.Close()
}
