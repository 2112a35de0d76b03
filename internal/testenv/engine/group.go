package engine

import (
	"strings"
	"time"
)

// A Group is servers that serve one database. Like a Server, it belongs to the
// test's own goroutine.
type Group struct {
	Nodes []*Server
	URL   string   // names every node, or every Sentinel
	Addrs []string // host:port of a lone server, or of each primary of a Redis Cluster

	leads   func(*Server) bool // reports whether a node takes writes
	promote func()             // makes a new primary; nil if the engine elects one
	joined  func(*Server)      // waits until a node that has started serves; nil if it does at once
}

// Alone returns the Group of just this server.
func (s *Server) Alone() *Group {
	return &Group{Nodes: []*Server{s}, URL: s.URL, Addrs: []string{s.Addr}}
}

// Kill ends every node as a crash would.
func (g *Group) Kill() {
	for _, node := range g.Nodes {
		node.Kill()
	}
}

// Restart kills every node that is up, and revives them.
func (g *Group) Restart() {
	g.Kill()
	g.Revive()
}

// Revive starts the nodes that are down, and waits until they all serve.
func (g *Group) Revive() {
	for _, node := range g.Nodes {
		node.Revive()
	}
	for _, node := range g.Nodes {
		if g.joined != nil {
			g.joined(node)
		}
	}
}

// Primary waits until a node that is neither down nor frozen takes writes, and
// returns it.
func (g *Group) Primary() *Server {
	t := g.Nodes[0].t
	t.Helper()
	for deadline := time.Now().Add(startTimeout); time.Now().Before(deadline); time.Sleep(5 * pollInterval) {
		for _, node := range g.Nodes {
			if node.process != nil && node.thaw == nil && g.leads(node) {
				return node
			}
		}
	}
	t.Fatalf("engine: %s has had no primary for %v", g.URL, startTimeout)
	return nil
}

// FailOver waits for a new primary, once the old one is down or frozen. It
// promotes a standby if the engine holds no elections.
func (g *Group) FailOver() *Server {
	if g.promote != nil {
		g.promote()
	}
	return g.Primary()
}

// hosts returns the servers' addresses, as a URL lists them.
func hosts(servers []*Server) string {
	addrs := make([]string, len(servers))
	for i, s := range servers {
		addrs[i] = s.Addr
	}
	return strings.Join(addrs, ",")
}
