package engine

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// Redis starts a Redis server that saves nothing. The arguments are added to
// its command line, as in Redis(t, "--maxmemory", "2mb").
func Redis(t T, args ...string) *Server {
	t.Helper()
	s := newServer(t, "ready to accept connections")
	s.URL = "redis://" + s.Addr
	// With no delay, a replica is filled at once.
	usual := []string{"--bind", loopback, "--port", s.port, "--dir", s.dir, "--save", "", "--repl-diskless-sync-delay", "0"}
	return s.start(findRedis(t), append(usual, args...)...)
}

// DurableRedis returns the arguments with which Redis, or each node of a
// Cluster, keeps every acknowledged write through a crash.
func DurableRedis() []string {
	return []string{"--appendonly", "yes", "--appendfsync", "always", "--maxmemory-policy", "noeviction"}
}

// SentinelName is the name under which Sentinels know their primary.
const SentinelName = "main"

// RedisSentinelGroup starts a primary, two replicas and three Sentinels, which
// take a server for dead after timeout. The arguments are added to the command
// line of each server that holds data.
func RedisSentinelGroup(t T, timeout time.Duration, args ...string) *Group {
	t.Helper()
	primary := Redis(t, args...)
	args = slices.Concat(args, []string{"--replicaof", loopback, primary.port})
	g := &Group{Nodes: []*Server{primary, Redis(t, args...), Redis(t, args...)}, leads: leadsRedis}
	for _, replica := range g.Nodes[1:] {
		replica.awaitRedis("INFO replication", "master_link_status:up")
	}
	var sentinels []*Server
	for range 3 {
		s := newServer(t, "+monitor master")
		// A vote that is split is held again after twice the failover timeout.
		path := s.write("sentinel.conf", fmt.Sprintf("bind %s\nport %s\nsentinel monitor %s %[1]s %[4]s 2\n"+
			"sentinel down-after-milliseconds %[3]s %[5]d\nsentinel failover-timeout %[3]s %[6]d\n",
			loopback, s.port, SentinelName, primary.port, timeout.Milliseconds(), 2*timeout.Milliseconds()))
		sentinels = append(sentinels, s.start(findRedis(t), path, "--sentinel"))
	}
	for _, s := range sentinels {
		s.awaitRedis("INFO sentinel", "slaves=2,sentinels=3")
	}
	g.URL = "redis://" + hosts(sentinels) + "?master_name=" + SentinelName
	return g
}

func findRedis(t T) string {
	t.Helper()
	return findProgram(t, "redis-server", "Redis 7 or later (Debian: redis-server)")
}

func leadsRedis(s *Server) bool { return strings.Contains(s.ask("INFO replication\n"), "role:master") }

// awaitRedis repeats a command until its reply holds the text.
func (s *Server) awaitRedis(command, text string) {
	s.t.Helper()
	s.await(text+" from "+command, func() bool { return strings.Contains(s.ask(command+"\n"), text) })
}
