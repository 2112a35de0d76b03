package consistent

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Limits on the nodes of a ring.
const (
	MaxNameLen = 1024    // bytes in a node's name
	MinWeight  = 1e-12   // the least weight of one node
	MaxWeight  = 1e12    // the greatest weight of one node
	MaxPoints  = 1 << 24 // points of all nodes together
)

// A Node is a member of a ring, such as a server or a shard.
type Node struct {
	// Name identifies the node and decides where its points lie.
	// It must not be empty.
	Name string

	// Weight scales the node's share of the keys. Zero means 1, so remove a
	// node to drain it. Under Murmur3 and Groupcache the node gets
	// Weight × Points points, and at least one, so keep weights near 1.
	Weight float64

	// Zone names what may fail together, such as a rack. Replicas are spread
	// over zones; a key's owner does not depend on them. The nodes that have
	// no zone count as one zone.
	Zone string
}

func (n Node) check() error {
	switch {
	case n.Name == "":
		return errors.New("consistent: a node has an empty name")
	case len(n.Name) > MaxNameLen:
		return fmt.Errorf("consistent: node name %.40q... has %d bytes, more than %d", n.Name, len(n.Name), MaxNameLen)
	case n.Weight != 0 && !(n.Weight >= MinWeight && n.Weight <= MaxWeight): // written this way to catch NaN
		return fmt.Errorf("consistent: weight %v of node %q is outside [%v, %v]", n.Weight, n.Name, MinWeight, MaxWeight)
	}
	return nil
}

// canonical checks nodes, and in place sorts them by name, fills in default
// weights and drops repeats.
func canonical(nodes []Node) ([]Node, error) {
	for i, n := range nodes {
		if err := n.check(); err != nil {
			return nil, err
		}
		if n.Weight == 0 {
			nodes[i].Weight = 1
		}
	}
	slices.SortFunc(nodes, byName)
	nodes = slices.Compact(nodes)
	for i := 1; i < len(nodes); i++ {
		// To let either one win would make placement depend on their order.
		if nodes[i].Name == nodes[i-1].Name {
			return nil, fmt.Errorf("consistent: node %q is given twice, with different weights or zones", nodes[i].Name)
		}
	}
	return nodes, nil
}

func byName(a, b Node) int { return strings.Compare(a.Name, b.Name) }

// search finds a name among nodes that are in order of name.
func search(nodes []Node, name string) (int, bool) {
	return slices.BinarySearchFunc(nodes, Node{Name: name}, byName)
}
