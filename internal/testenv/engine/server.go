package engine

import (
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// T is the part of testing.TB that a server needs.
type T interface {
	Helper()
	Fatalf(format string, args ...any)
	Skipf(format string, args ...any)
	Cleanup(func())
}

const (
	loopback = "127.0.0.1"
	logName  = "server.log"

	startTimeout = 2 * time.Minute // a busy machine starts a JVM slowly
	pollInterval = 20 * time.Millisecond

	// Ports come from below the range that the kernel gives to outgoing
	// connections, so that a killed server finds its port free again.
	// No engine's default port is in this range.
	firstPort = 17000
	portCount = 9000
)

// A Server is one server process. The zero Server does not work. Only the
// test's own goroutine may call the methods, since they can fail the test.
type Server struct {
	Addr string // host:port
	URL  string // what the engine's driver connects with

	t       T
	dir     string
	port    string
	ready   string               // the log holds this once the server answers
	command []string             // the program and its arguments
	attr    *syscall.SysProcAttr // who runs it; nil means the present user
	crash   os.Signal            // ends the server with no time to save; nil means kill

	process *os.Process   // nil while the server is down
	exited  chan struct{} // closed when process has ended
	thaw    func()        // lets the processes run again; nil unless they are frozen
}

// newServer returns a Server that has a folder and a port, and is not yet started.
func newServer(t T, ready string) *Server {
	t.Helper()
	dir, err := os.MkdirTemp("", "engine") // PostgreSQL's user could not enter a test's own folder
	check(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	s := &Server{t: t, dir: dir, port: freePort(t), ready: ready}
	s.Addr = net.JoinHostPort(loopback, s.port)
	t.Cleanup(s.Kill)
	return s
}

func check(t T, err error) {
	if t.Helper(); err != nil {
		t.Fatalf("engine: %v", err)
	}
}

// start runs the server for the first time.
func (s *Server) start(program string, args ...string) *Server {
	s.t.Helper()
	s.command = append([]string{program}, args...)
	s.Revive()
	return s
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
	if s.thaw, err = freeze(s.process.Pid); errors.Is(err, errors.ErrUnsupported) {
		s.t.Skipf("engine: a server cannot be frozen on %s", runtime.GOOS)
	}
	check(s.t, err)
}

// Thaw undoes Freeze. It does nothing to a server that is not frozen.
func (s *Server) Thaw() {
	if s.thaw != nil {
		s.thaw()
		s.thaw = nil
	}
}

// Restart kills the server if it is up, and revives it.
func (s *Server) Restart() {
	s.t.Helper()
	s.Kill()
	s.Revive()
}

// Revive starts a server that is down, on the same port and folder, and waits
// until it answers.
func (s *Server) Revive() {
	s.t.Helper()
	if s.process != nil {
		return
	}
	log, err := os.Create(filepath.Join(s.dir, logName))
	check(s.t, err)
	defer log.Close()

	cmd := exec.Command(s.command[0], s.command[1:]...)
	cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = s.dir, log, log, s.attr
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
	check(s.t, <-started)
	s.process, s.exited = cmd.Process, exited
	s.awaitLog(s.ready)
}

// write puts a file in the server's folder, and returns its path.
func (s *Server) write(name, content string) string {
	s.t.Helper()
	path := filepath.Join(s.dir, name)
	check(s.t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

// log returns what the latest process has logged.
func (s *Server) log() string {
	log, _ := os.ReadFile(filepath.Join(s.dir, logName)) // a log that cannot be read says nothing
	return string(log)
}

func (s *Server) hasLogged(text string) bool {
	return strings.Contains(strings.ToLower(s.log()), strings.ToLower(text))
}

func (s *Server) awaitLog(text string) {
	s.t.Helper()
	s.await(fmt.Sprintf("the log line %q", text), func() bool { return s.hasLogged(text) })
}

// await polls done. If the process ends or takes too long, it fails the test
// with the end of the log.
func (s *Server) await(what string, done func() bool) {
	s.t.Helper()
	timeout := time.After(startTimeout)
	for !done() {
		cause := "it took too long"
		select {
		case <-time.After(pollInterval):
			continue
		case <-s.exited:
			cause = "the process ended"
		case <-timeout:
		}
		log := s.log()
		s.t.Fatalf("engine: waiting for %s on %s: %s\n%s", what, s.Addr, cause, log[max(0, len(log)-4096):])
	}
}

// dial opens a connection for one short exchange.
func (s *Server) dial() (*net.TCPConn, error) {
	conn, err := net.DialTimeout("tcp", s.Addr, startTimeout)
	if err != nil {
		return nil, err
	}
	return conn.(*net.TCPConn), conn.SetDeadline(time.Now().Add(startTimeout))
}

// ask sends a command in plain text, as Redis and ZooKeeper take one, and returns
// the whole reply. After a failure, that is empty.
func (s *Server) ask(command string) string {
	conn, err := s.dial()
	if err != nil {
		return ""
	}
	defer conn.Close()
	_, _ = io.WriteString(conn, command)
	_ = conn.CloseWrite() // so that the server hangs up once it has replied
	reply, _ := io.ReadAll(conn)
	return string(reply)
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
