package engine

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"os/exec"
	"strconv"
	"strings"
	"time"
)

// Redis starts a Redis server that saves nothing. The arguments are added to
// its command line, as in Redis(t, "--maxmemory", "2mb").
func Redis(t T, args ...string) *Server {
	t.Helper()
	return startRedis(t, func() []string { return args })
}

// DurableRedis returns the arguments with which Redis, or each node of a
// Cluster, keeps every acknowledged write through a crash.
func DurableRedis() []string {
	return []string{"--appendonly", "yes", "--appendfsync", "always", "--maxmemory-policy", "noeviction"}
}

// startRedis calls extra for the added arguments, once for each port that it tries.
func startRedis(t T, extra func() []string) *Server {
	t.Helper()
	program := findRedis(t)
	s := &Server{t: t, dir: t.TempDir(), ready: "ready to accept connections"}
	s.start(func(port string) {
		args := append([]string{"--bind", loopback, "--port", port, "--dir", s.dir, "--save", ""}, extra()...)
		s.URL = "redis://" + s.Addr
		s.command = func() *exec.Cmd { return exec.Command(program, args...) }
	})
	return s
}

func findRedis(t T) string {
	t.Helper()
	return findProgram(t, "redis-server", "Redis 7 or later (Debian: redis-server)")
}

// replicatedRedis holds the arguments with which a replica is filled at once.
var replicatedRedis = []string{"--repl-diskless-sync-delay", "0"}

func leadsRedis(s *Server) bool { return s.redisSays("role:master", "INFO", "replication") }

// redis is callRedis that fails the test.
func (s *Server) redis(words ...string) string {
	s.t.Helper()
	reply, err := callRedis(s.Addr, words...)
	if err != nil {
		s.t.Fatalf("engine: %v", err)
	}
	return reply
}

// redisSays reports whether the reply to a command holds the text.
func (s *Server) redisSays(text string, words ...string) bool {
	reply, err := callRedis(s.Addr, words...)
	return err == nil && strings.Contains(reply, text)
}

// awaitRedis waits until the reply to a command holds the text.
func (s *Server) awaitRedis(text string, words ...string) {
	s.t.Helper()
	s.mustAwait(text, func() bool { return s.redisSays(text, words...) })
}

// callRedis sends one command of plain words and returns its reply, which
// must be a status, a number or a string.
func callRedis(addr string, words ...string) (string, error) {
	conn, err := dial(addr)
	if err != nil {
		return "", err
	}
	defer conn.Close()
	if _, err := io.WriteString(conn, strings.Join(words, " ")+"\r\n"); err != nil {
		return "", err
	}
	r := bufio.NewReader(conn)
	line, err := r.ReadString('\n')
	if err != nil {
		return "", err
	}
	kind, text := line[0], strings.TrimSpace(line[1:])
	if kind == '+' || kind == ':' {
		return text, nil
	}
	size, err := strconv.Atoi(text)
	if kind != '$' || err != nil || size < 0 {
		return "", fmt.Errorf("%s answered %q", strings.Join(words, " "), line)
	}
	body := make([]byte, size)
	_, err = io.ReadFull(r, body)
	return string(body), err
}

// dial opens a connection for one short exchange.
func dial(addr string) (net.Conn, error) {
	conn, err := net.DialTimeout("tcp", addr, startTimeout)
	if err != nil {
		return nil, err
	}
	_ = conn.SetDeadline(time.Now().Add(startTimeout)) // fails only on a closed connection
	return conn, nil
}
