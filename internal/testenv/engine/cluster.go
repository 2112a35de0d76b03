package engine

import (
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	clusterNodes = 3
	clusterSlots = 16384
)

// A Cluster is a Redis Cluster of three primaries, each with a third of the
// slots. Like a Server, it belongs to the test's own goroutine.
type Cluster struct {
	Nodes []*Server
	Addrs []string // host:port of each node
}

// RedisCluster starts a Cluster and waits until every node serves its slots.
// The arguments are added to each node's command line.
func RedisCluster(t T, args ...string) *Cluster {
	t.Helper()
	c := new(Cluster)
	for i := range clusterNodes {
		node := startClusterNode(t, args, c.Nodes, func(node *Server) {
			first, last := i*clusterSlots/clusterNodes, (i+1)*clusterSlots/clusterNodes-1
			node.redis("CLUSTER", "ADDSLOTSRANGE", strconv.Itoa(first), strconv.Itoa(last))
			node.redis("CLUSTER", "SET-CONFIG-EPOCH", strconv.Itoa(i+1))
		})
		c.Nodes, c.Addrs = append(c.Nodes, node), append(c.Addrs, node.Addr)
	}
	c.awaitSlots()
	return c
}

// RedisClusterGroup starts a Cluster in which the first primary has two
// replicas and the others have one. The Group is that primary and its replicas,
// and its URL names them. A node is taken for dead after timeout.
func RedisClusterGroup(t T, timeout time.Duration, args ...string) *Group {
	t.Helper()
	args = slices.Concat(replicatedRedis, []string{
		"--cluster-node-timeout", millis(timeout), "--cluster-replica-validity-factor", "0",
		"--cluster-allow-replica-migration", "no", // or on a slow machine, the spare replica moves to a primary that has none yet
	}, args)
	c := RedisCluster(t, args...)
	primaries := []*Server{c.Nodes[0], c.Nodes[0], c.Nodes[1], c.Nodes[2]}
	for _, primary := range primaries {
		id, replica := primary.redis("CLUSTER", "MYID"), startClusterNode(t, args, c.Nodes, func(*Server) {})
		replica.mustAwait("the primary to be known", func() bool {
			_, err := callRedis(replica.Addr, "CLUSTER", "REPLICATE", id)
			return err == nil
		})
		c.Nodes = append(c.Nodes, replica)
	}
	for _, replica := range c.Nodes[clusterNodes:] {
		replica.awaitRedis("master_link_status:up", "INFO", "replication")
	}
	for _, node := range c.Nodes { // a primary votes only for a replica that it knows
		node.mustAwait("the replicas to be known", func() bool {
			return strings.Count(node.redis("CLUSTER", "NODES"), "slave") == len(primaries)
		})
	}
	c.awaitSlots()
	nodes := []*Server{c.Nodes[0], c.Nodes[clusterNodes], c.Nodes[clusterNodes+1]}
	return &Group{Nodes: nodes, URL: "redis://" + hosts(nodes), leads: leadsRedis}
}

// startClusterNode starts a node, calls prepare, and has the others meet it.
func startClusterNode(t T, args []string, others []*Server, prepare func(*Server)) *Server {
	t.Helper()
	var busPort string
	node := startRedis(t, func() []string {
		busPort = freePort(t)
		return append([]string{"--cluster-enabled", "yes", "--cluster-port", busPort}, args...)
	})
	prepare(node)
	for _, other := range others {
		other.redis("CLUSTER", "MEET", loopback, node.port(), busPort)
	}
	return node
}

// Kill ends every node as a crash would.
func (c *Cluster) Kill() {
	for _, node := range c.Nodes {
		node.Kill()
	}
}

// Restart restarts every node, and waits until each serves its slots.
func (c *Cluster) Restart() {
	c.Kill()
	c.Revive()
}

// Revive restarts the nodes that are down, and waits until each serves its slots.
func (c *Cluster) Revive() {
	for _, node := range c.Nodes {
		node.Revive()
	}
	c.awaitSlots()
}

func (c *Cluster) awaitSlots() {
	for _, node := range c.Nodes {
		node.awaitRedis("cluster_state:ok", "CLUSTER", "INFO")
	}
}
