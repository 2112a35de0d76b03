package engine

import (
	"net"
	"strconv"
	"strings"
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
		var busPort string
		node := startRedis(t, func() []string {
			busPort = freePort(t)
			return append([]string{"--cluster-enabled", "yes", "--cluster-port", busPort}, args...)
		})
		call := func(addr string, words ...string) {
			if _, err := callRedis(addr, words...); err != nil {
				t.Fatalf("engine: forming a Redis Cluster: %v", err)
			}
		}
		first, last := i*clusterSlots/clusterNodes, (i+1)*clusterSlots/clusterNodes-1
		call(node.Addr, "CLUSTER", "ADDSLOTSRANGE", strconv.Itoa(first), strconv.Itoa(last))
		call(node.Addr, "CLUSTER", "SET-CONFIG-EPOCH", strconv.Itoa(i+1))
		_, port, _ := net.SplitHostPort(node.Addr) // Addr was made by JoinHostPort
		for _, earlier := range c.Addrs {
			call(earlier, "CLUSTER", "MEET", loopback, port, busPort)
		}
		c.Nodes, c.Addrs = append(c.Nodes, node), append(c.Addrs, node.Addr)
	}
	c.awaitSlots()
	return c
}

// Kill ends every node as a crash would.
func (c *Cluster) Kill() {
	for _, node := range c.Nodes {
		node.Kill()
	}
}

// Restart restarts every node, and waits until each serves its slots.
func (c *Cluster) Restart() {
	for _, node := range c.Nodes {
		node.Restart()
	}
	c.awaitSlots()
}

func (c *Cluster) awaitSlots() {
	for _, node := range c.Nodes {
		err := node.await("the cluster to form", func() bool {
			info, err := callRedis(node.Addr, "CLUSTER", "INFO")
			return err == nil && strings.Contains(info, "cluster_state:ok")
		})
		if err != nil {
			node.t.Fatalf("%v", err)
		}
	}
}
