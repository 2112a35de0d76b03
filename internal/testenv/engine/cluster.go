package engine

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

const (
	clusterNodes = 3
	clusterSlots = 16384
)

// RedisCluster starts a Redis Cluster of three primaries, each with a third of
// the slots, and waits until every node serves its slots. The arguments are added
// to each node's command line.
func RedisCluster(t T, args ...string) *Group {
	t.Helper()
	g := &Group{leads: leadsRedis, joined: func(node *Server) { node.awaitRedis("CLUSTER INFO", "cluster_state:ok") }}
	for i := range clusterNodes {
		slots := fmt.Sprintln("CLUSTER ADDSLOTSRANGE", i*clusterSlots/clusterNodes, (i+1)*clusterSlots/clusterNodes-1)
		node := g.addClusterNode(t, args, slots, fmt.Sprintln("CLUSTER SET-CONFIG-EPOCH", i+1))
		g.Addrs = append(g.Addrs, node.Addr)
	}
	g.URL = "redis://" + hosts(g.Nodes)
	g.Revive()
	return g
}

// RedisClusterGroup starts a Cluster in which the first primary has two
// replicas and the others have one. The Group is that primary and its replicas,
// and its URL names them. A node is taken for dead after timeout.
func RedisClusterGroup(t T, timeout time.Duration, args ...string) *Group {
	t.Helper()
	args = slices.Concat([]string{
		"--cluster-node-timeout", fmt.Sprint(timeout.Milliseconds()), "--cluster-replica-validity-factor", "0",
		"--cluster-allow-replica-migration", "no", // or on a slow machine, the spare replica moves to a primary that has none yet
	}, args)
	g := RedisCluster(t, args...)
	primaries := []*Server{g.Nodes[0], g.Nodes[0], g.Nodes[1], g.Nodes[2]}
	for range primaries {
		g.addClusterNode(t, args)
	}
	for i, primary := range primaries {
		_, id, _ := strings.Cut(primary.ask("CLUSTER MYID\n"), "\n") // its length comes first
		g.Nodes[clusterNodes+i].awaitRedis("CLUSTER REPLICATE "+strings.TrimSpace(id), "+OK")
	}
	for _, replica := range g.Nodes[clusterNodes:] {
		replica.awaitRedis("INFO replication", "master_link_status:up")
	}
	for _, node := range g.Nodes { // a primary votes only for a replica that it knows
		node.await("the replicas to be known", func() bool { return strings.Count(node.ask("CLUSTER NODES\n"), "slave") == len(primaries) })
	}
	g.Revive()
	g.Nodes = []*Server{g.Nodes[0], g.Nodes[clusterNodes], g.Nodes[clusterNodes+1]}
	g.URL = "redis://" + hosts(g.Nodes)
	return g
}

// addClusterNode starts a node, sends it the commands, and has the others meet it.
func (g *Group) addClusterNode(t T, args []string, commands ...string) *Server {
	t.Helper()
	busPort := freePort(t)
	node := Redis(t, append([]string{"--cluster-enabled", "yes", "--cluster-port", busPort}, args...)...)
	for _, command := range commands {
		node.awaitRedis(command, "+OK")
	}
	for _, other := range g.Nodes {
		other.awaitRedis(fmt.Sprintln("CLUSTER MEET", loopback, node.port, busPort), "+OK")
	}
	g.Nodes = append(g.Nodes, node)
	return node
}
