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
	noJSON
	circle circle
	config Config

	members []Node // in order of name

	// By number on the circle. A node keeps its number while the circle is edited,
	// so some numbers may be free. Those have the zero Node, and no points.
	nodes  []Node
	counts []int // of points
	zones  zones
}

// Get returns the node that owns key: the one with the first point clockwise.
// It reports false if there are no nodes. It costs one hash of the key and
// constant expected time.
func (s *Snapshot) Get(key string) (name string, ok bool) {
	if s.Len() == 0 {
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
// spans all of uint64: a placement with a 32-bit hash puts it in the top half.
func (s *Snapshot) Position(key string) uint64 {
	return s.config.Placement.position(key)
}

// Len returns the number of nodes.
func (s *Snapshot) Len() int { return len(s.members) }

// Nodes returns a copy of the nodes in order of name, with default weights
// filled in.
func (s *Snapshot) Nodes() []Node { return slices.Clone(s.members) }

// Shares returns the exact fraction of the circle that each node owns, by name.
// It takes time in proportion to the number of points.
func (s *Snapshot) Shares() map[string]float64 {
	shares := make(map[string]float64, s.Len())
	for _, n := range s.members {
		shares[n.Name] = 0
	}
	for m := range Diff(s, nil) {
		shares[m.From] += float64((m.Last-m.First)>>32+1) / (1 << 32)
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
	for _, n := range s.members {
		b = append(le.AppendUint64(b, uint64(len(n.Name))), n.Name...)
		b = le.AppendUint64(b, math.Float64bits(n.Weight))
		b = append(le.AppendUint64(b, uint64(len(n.Zone))), n.Zone...)
	}
	digest := sha256.Sum256(b)
	return binary.BigEndian.Uint64(digest[:])
}
