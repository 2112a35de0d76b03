// Package consistentbench compares package consistent with other ways to assign
// keys to nodes.
package consistentbench

import (
	"fmt"
	"math/rand/v2"

	burak "github.com/buraksezer/consistent"
	"github.com/cespare/xxhash/v2"
	"github.com/dgryski/go-rendezvous"
	"github.com/golang/groupcache/consistenthash"

	"github.com/sysalgo/sysalgo/bench/internal/measure"
	"github.com/sysalgo/sysalgo/consistent"
)

// Suite holds the comparisons.
var Suite = measure.Suite{Name: "consistent", Groups: []measure.Group{
	{Name: "get", Run: get},
	{Name: "replicas", Run: replicas},
	{Name: "change", Run: change},
	{Name: "balance", Run: balance},
	{Name: "growth", Run: growth},
}}

const (
	groupcacheName = "golang/groupcache"
	burakName      = "buraksezer/consistent"
	rendezvousName = "dgryski/go-rendezvous"

	comparedPoints = 160
)

// fleet returns the addresses of n servers. Each id gives a different fleet.
func fleet(id, n int) []string {
	names := make([]string, n)
	for i := range names {
		names[i] = fmt.Sprintf("10.%d.%d.%d:6379", id, i/250, i%250+1)
	}
	return names
}

// userKeys returns n keys such as "user:48151623", of 13 bytes each.
func userKeys(n int) []string {
	rng := rand.New(rand.NewPCG(1, 2))
	keys := make([]string, n)
	for i := range keys {
		keys[i] = fmt.Sprint("user:", 10_000_000+rng.IntN(90_000_000))
	}
	return keys
}

// asBytes converts keys ahead of the timing, for the peer that takes bytes.
func asBytes(keys []string) [][]byte {
	converted := make([][]byte, len(keys))
	for i, key := range keys {
		converted[i] = []byte(key)
	}
	return converted
}

func newRing(s *measure.Session, points int, names []string) *consistent.Ring {
	nodes := make([]consistent.Node, len(names))
	for i, name := range names {
		nodes[i].Name = name
	}
	ring, err := consistent.New(consistent.Config{Points: points}, nodes...)
	s.Check(err)
	return ring
}

func newGroupcache(names []string) *consistenthash.Map {
	m := consistenthash.New(comparedPoints, nil)
	m.Add(names...)
	return m
}

func newRendezvous(names []string) *rendezvous.Rendezvous {
	return rendezvous.New(names, xxhash.Sum64String)
}

type member string

func (m member) String() string { return string(m) }

type xxHasher struct{}

func (xxHasher) Sum64(b []byte) uint64 { return xxhash.Sum64(b) }

// newBurak keeps the peer's default of 271 partitions until there would be too
// few to go round.
func newBurak(names []string) *burak.Consistent {
	members := make([]burak.Member, len(names))
	for i, name := range names {
		members[i] = member(name)
	}
	c := burak.Config{Hasher: xxHasher{}}
	if len(names) > burak.DefaultPartitionCount {
		c.PartitionCount = 2711
	}
	return burak.New(members, c)
}
