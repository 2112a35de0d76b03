package engine

import (
	"strconv"
	"strings"
	"time"
)

// A Group is servers that hold the same data, of which one takes the writes.
// Like a Server, it belongs to the test's own goroutine.
type Group struct {
	Nodes []*Server
	URL   string // names every node, or every Sentinel

	leads   func(*Server) bool // reports whether a node takes writes
	promote func()             // makes a new primary; nil if the engine elects one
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

func millis(d time.Duration) string { return strconv.FormatInt(d.Milliseconds(), 10) }
