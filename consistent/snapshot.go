package consistent

import (
	"crypto/sha256"
	"encoding/binary"
	"math"
	"slices"

	"github.com/sysalgo/sysalgo/internal/murmur"
)

// A Snapshot is the state of a [Ring] at one moment. It never changes, so
// goroutines may share it, and all its answers agree with each other.
// The zero Snapshot has no nodes.
type Snapshot struct {
	circle circle
	config Config
	nodes  []Node // in order of name
	counts []int  // points of each node
	zones  zones
}

// with returns the snapshot that has the given canonical nodes in place of
// those of s. It hashes only the nodes that are new or whose count has changed.
func (s *Snapshot) with(nodes []Node) *Snapshot {
	next := &Snapshot{config: s.config, nodes: nodes, counts: s.config.counts(nodes)}
	next.zones = newZones(nodes, next.counts)

	newIndex := slices.Repeat([]int{-1}, len(s.nodes))
	var changed []int
	var numAll, numFresh int
	for i, n := range nodes {
		numAll += next.counts[i]
		if old, ok := search(s.nodes, n.Name); ok && s.counts[old] == next.counts[i] {
			newIndex[old] = i
		} else {
			changed = append(changed, i)
			numFresh += next.counts[i]
		}
	}
	kept := s.circle.renumbered(newIndex, numAll)
	fresh := make([]point, 0, numFresh)
	for _, i := range changed {
		fresh = s.config.Placement.appendPoints(fresh, nodes[i].Name, i, next.counts[i])
	}
	slices.Sort(fresh)
	next.circle = newCircle(merge(kept, fresh), len(nodes))
	return next
}

// Get returns the node that owns key: the one with the first point clockwise.
// It reports false if there are no nodes. It costs one hash of the key and
// constant expected time.
func (s *Snapshot) Get(key string) (name string, ok bool) {
	if len(s.nodes) == 0 {
		return "", false
	}
	var position uint64
	if s.config.Placement == Murmur3 {
		position, _ = murmur.SumString(key) // what Position gives, less one call
	} else {
		position = s.Position(key)
	}
	return s.nodes[s.circle.owner(s.circle.find(position))].Name, true
}

// Position returns the place of key on the circle, to compare with the bounds
// of a [Move]. It depends on the Placement but not on the nodes. The circle
// spans all of uint64: the 32-bit hash of Ketama and Libmemcached is the top half.
func (s *Snapshot) Position(key string) uint64 {
	return s.config.Placement.position(key)
}

// Len returns the number of nodes.
func (s *Snapshot) Len() int { return len(s.nodes) }

// Nodes returns a copy of the nodes in order of name, with default weights
// filled in.
func (s *Snapshot) Nodes() []Node { return slices.Clone(s.nodes) }

// Shares returns the exact fraction of the circle that each node owns, by name.
// It takes time in proportion to the number of points.
func (s *Snapshot) Shares() map[string]float64 {
	widths := make([]int64, len(s.nodes))
	previous := int64(-1)
	for i, position := range s.circle.positions {
		widths[s.circle.owner(i)] += int64(position) - previous
		previous = int64(position)
	}
	shares := make(map[string]float64, len(s.nodes))
	for i, n := range s.nodes {
		shares[n.Name] = float64(widths[i]) / (1 << 32)
	}
	return shares
}

// Fingerprint returns a digest of the Config and of every node's name, weight
// and zone. Servers whose fingerprints are equal agree on every owner and
// replica. It takes time in proportion to the number of nodes.
func (s *Snapshot) Fingerprint() uint64 {
	le := binary.LittleEndian
	b := le.AppendUint32(nil, uint32(s.config.Placement))
	b = le.AppendUint32(b, uint32(s.config.points()))
	for _, n := range s.nodes {
		b = append(le.AppendUint64(b, uint64(len(n.Name))), n.Name...)
		b = le.AppendUint64(b, math.Float64bits(n.Weight))
		b = append(le.AppendUint64(b, uint64(len(n.Zone))), n.Zone...)
	}
	digest := sha256.Sum256(b)
	return binary.BigEndian.Uint64(digest[:])
}
