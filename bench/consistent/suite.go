// Package consistentbench compares package consistent with other ways to assign
// keys to nodes.
package consistentbench

import (
	"fmt"
	"math/rand/v2"
	"strings"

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

	burakLesser      = "a few fixed partitions"
	groupcachePoints = 160 // it has no default, and this is what memcached's clients use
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

// skewed returns n requests for the keys, by Zipf's law, as a cache sees them.
func skewed(keys []string, n int) []string {
	zipf := rand.NewZipf(rand.New(rand.NewPCG(3, 4)), 1.01, 1, uint64(len(keys)-1))
	requests := make([]string, n)
	for i := range requests {
		requests[i] = strings.Clone(keys[zipf.Uint64()]) // each request brings its own bytes
	}
	return requests
}

// asBytes converts keys ahead of the timing, for the peer that takes bytes.
func asBytes(keys []string) [][]byte {
	converted := make([][]byte, len(keys))
	for i, key := range keys {
		converted[i] = []byte(key)
	}
	return converted
}

// newRing returns a ring with the default settings.
func newRing(s *measure.Session, names []string) *consistent.Ring {
	return ringWith(s, consistent.Config{}, names)
}

func ringWith(s *measure.Session, c consistent.Config, names []string) *consistent.Ring {
	nodes := make([]consistent.Node, len(names))
	for i, name := range names {
		nodes[i].Name = name
	}
	ring, err := consistent.New(c, nodes...)
	s.Check(err)
	return ring
}

func newGroupcache(names []string) *consistenthash.Map {
	m := consistenthash.New(groupcachePoints, nil)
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
