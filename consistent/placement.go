package consistent

import (
	"crypto/fips140"
	"encoding/binary"
	"fmt"
	"math"
	"strings"

	"github.com/sysalgo/sysalgo/internal/murmur"
)

// A Placement is a rule for putting nodes and keys on the circle.
// A rule gives the same positions in every release.
type Placement int

const (
	// Murmur3 is the default, and the fastest. A node's points depend on its
	// own name and weight alone, so a change to one node moves only keys to or
	// from that node.
	Murmur3 Placement = iota

	// Ketama agrees with libketama. Weights are relative: a change to one node
	// can alter every node's number of points, and so move some keys between
	// other nodes. A node with under 1/40 of the mean weight gets no keys.
	Ketama

	// Libmemcached agrees with libmemcached's weighted ketama distribution.
	// It differs from Ketama in how it rounds, and in that it ignores ":11211"
	// at the end of a name.
	Libmemcached

	// Groupcache agrees with golang/groupcache's consistenthash and its default
	// hash, CRC-32, for nodes of weight 1. If points of two nodes collide, which is
	// rare, groupcache picks the node that was added last. A Ring ignores order, and
	// picks the greater name, as groupcache does when its peers are sorted.
	Groupcache
)

var placementNames = [...]string{"Murmur3", "Ketama", "Libmemcached", "Groupcache"}

func (p Placement) known() bool { return p >= 0 && int(p) < len(placementNames) }

// isKetama reports whether p is one of the two rules of memcached's clients.
func (p Placement) isKetama() bool { return p == Ketama || p == Libmemcached }

// String returns the name of the constant.
func (p Placement) String() string {
	if p.known() {
		return placementNames[p]
	}
	return fmt.Sprintf("Placement(%d)", int(p))
}

// ParsePlacement returns the placement that [Placement.String] names, in any
// letter case.
func ParsePlacement(s string) (Placement, error) {
	for p := Murmur3; p.known(); p++ {
		if strings.EqualFold(strings.TrimSpace(s), p.String()) {
			return p, nil
		}
	}
	return 0, fmt.Errorf("consistent: placement %.40q is not one of %s", s, strings.Join(placementNames[:], ", "))
}

// Config tunes a ring. Zero fields mean the default.
type Config struct {
	// Points is the number of points for a node of weight 1. A node's share of the
	// keys is off by about 1/√Points of itself, and each point takes about 8 bytes.
	// The default is 512, or 50 under Groupcache. Ketama and Libmemcached allow
	// only their own 160.
	Points int

	// Placement is Murmur3 unless set.
	Placement Placement
}

const defaultPoints = 512

func (c Config) check() error {
	switch {
	case !c.Placement.known():
		return fmt.Errorf("consistent: unknown %v", c.Placement)
	case c.Points < 0 || c.Points > MaxPoints:
		return fmt.Errorf("consistent: Points %d is outside [0, %d]", c.Points, MaxPoints)
	case !c.Placement.isKetama():
		return nil
	case c.Points != 0 && c.Points != ketamaPoints:
		return fmt.Errorf("consistent: Points is %d, but %v placement fixes it at %d", c.Points, c.Placement, ketamaPoints)
	case fips140.Enforced():
		return fmt.Errorf("consistent: %v placement needs MD5, which FIPS 140-only mode forbids", c.Placement)
	}
	return nil
}

// points returns Points with its default filled in.
func (c Config) points() int {
	switch {
	case c.Points != 0:
		return c.Points
	case c.Placement.isKetama():
		return ketamaPoints
	case c.Placement == Groupcache:
		return groupcachePoints
	}
	return defaultPoints
}

// counts returns the number of points that each node gets.
func (c Config) counts(nodes []Node) []int {
	if c.Placement.isKetama() {
		return ketamaCounts(c.Placement, nodes)
	}
	counts := make([]int, len(nodes))
	for i, n := range nodes {
		count := math.Round(n.Weight * float64(c.points()))
		counts[i] = int(min(max(count, 1), MaxPoints+1))
	}
	return counts
}

// checkSize refuses nodes that would have more than MaxPoints between them.
func (c Config) checkSize(nodes []Node) error {
	total := 0
	for i, count := range c.counts(nodes) {
		if total += count; total > MaxPoints {
			return fmt.Errorf("consistent: node %q of weight %v takes the ring past %d points: use fewer nodes, lower weights or lower Points",
				nodes[i].Name, nodes[i].Weight, MaxPoints)
		}
	}
	return nil
}

// appendPoints appends the first count points of the named node.
func (p Placement) appendPoints(dst []point, name string, owner, count int) []point {
	switch p {
	case Ketama, Libmemcached:
		return appendKetamaPoints(dst, p, name, owner, count)
	case Groupcache:
		return appendGroupcachePoints(dst, name, owner, count)
	}
	// The number has a fixed width, so "1" and "11" never share a label.
	label := make([]byte, len(name)+4)
	copy(label, name)
	for i := range uint32(count) {
		binary.LittleEndian.PutUint32(label[len(name):], i)
		h, _ := murmur.Sum(label)
		dst = append(dst, newPoint(uint32(h>>32), owner))
	}
	return dst
}

// winsTie reports whether node a comes before node b where their points collide.
func (p Placement) winsTie(a, b string) bool {
	if p == Groupcache {
		return a > b
	}
	return a < b
}

// position returns a key's place on the circle.
func (p Placement) position(key string) uint64 {
	switch p {
	case Ketama, Libmemcached:
		return ketamaPosition(key)
	case Groupcache:
		return groupcachePosition(key)
	}
	h, _ := murmur.SumString(key)
	return h
}
