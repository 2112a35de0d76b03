package engine

import (
	"fmt"
	"os/exec"
	"slices"
	"time"
)

// SentinelName is the name under which Sentinels know their primary.
const SentinelName = "main"

// RedisSentinelGroup starts a primary, two replicas and three Sentinels, which
// take a server for dead after timeout. The arguments are added to the command
// line of each server that holds data.
func RedisSentinelGroup(t T, timeout time.Duration, args ...string) *Group {
	t.Helper()
	args = slices.Concat(replicatedRedis, args)
	primary := Redis(t, args...)
	g := &Group{Nodes: []*Server{primary}, leads: leadsRedis}
	for range 2 {
		g.Nodes = append(g.Nodes, Redis(t, slices.Concat(args, []string{"--replicaof", loopback, primary.port()})...))
	}
	for _, replica := range g.Nodes[1:] {
		replica.awaitRedis("master_link_status:up", "INFO", "replication")
	}
	var sentinels []*Server
	for range 3 {
		sentinels = append(sentinels, startSentinel(t, primary, timeout))
	}
	for _, s := range sentinels {
		s.awaitRedis("slaves=2,sentinels=3", "INFO", "sentinel")
	}
	g.URL = "redis://" + hosts(sentinels) + "?master_name=" + SentinelName
	return g
}

func startSentinel(t T, primary *Server, timeout time.Duration) *Server {
	t.Helper()
	program := findRedis(t)
	s := &Server{t: t, dir: t.TempDir(), ready: "+monitor master"}
	s.start(func(port string) {
		// A vote that is split is held again after twice the failover timeout.
		path := s.write("sentinel.conf", fmt.Sprintf("bind %s\nport %s\nsentinel monitor %s %[1]s %[4]s 2\n"+
			"sentinel down-after-milliseconds %[3]s %[5]s\nsentinel failover-timeout %[3]s %[6]s\n",
			loopback, port, SentinelName, primary.port(), millis(timeout), millis(2*timeout)))
		s.command = func() *exec.Cmd { return exec.Command(program, path, "--sentinel") }
	})
	return s
}
