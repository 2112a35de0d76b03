// Package consistentbench races package consistent against other ways to assign
// keys to nodes. Each library has its default settings and places keys by its own
// rule, so an answer is checked against the list of nodes, not against ours.
package consistentbench

import (
	"fmt"

	burak "github.com/buraksezer/consistent"
	"github.com/cespare/xxhash/v2"
	"github.com/golang/groupcache/consistenthash"

	"github.com/sysalgo/sysalgo/bench/internal/input"
	"github.com/sysalgo/sysalgo/bench/internal/measure"
	"github.com/sysalgo/sysalgo/consistent"
)

// Suite holds the races.
var Suite = measure.Suite{Name: "consistent", Groups: []measure.Group{
	{Name: "get", Run: get},
	{Name: "replicas", Run: replicas},
	{Name: "change", Run: change},
	{Name: "balance", Run: balance},
	{Name: "growth", Run: growth},
}}

const (
	burakName      = "buraksezer/consistent"
	groupcacheName = "golang/groupcache"
)

// fleet returns the addresses of n servers. Each id gives a different fleet.
func fleet(id, n int) []string {
	return input.Make(n, func(i int) string { return fmt.Sprintf("10.%d.%d.%d:6379", id, i/250, i%250+1) })
}

// userKeys returns a key such as "user:48151623" for each number.
func userKeys(users []int) []string {
	return input.Convert(users, func(user int) string { return fmt.Sprint("user:", 10_000_000+user*7919%90_000_000) })
}

// An owner returns the node that a key belongs to.
type owner func(key string) string

func newRing(names []string) *consistent.Ring {
	nodes := input.Convert(names, func(name string) consistent.Node { return consistent.Node{Name: name} })
	return measure.Must(consistent.New(consistent.Config{}, nodes...))
}

func ringOwner(r *consistent.Ring) owner {
	return func(key string) string {
		name, _ := r.Get(key)
		return name
	}
}

// newGroupcache gives each node 160 points, as memcached's clients do. It has no default.
func newGroupcache(names []string) *consistenthash.Map {
	m := consistenthash.New(160, nil)
	m.Add(names...)
	return m
}

type member string

func (m member) String() string { return string(m) }

type xxHasher struct{}

func (xxHasher) Sum64(b []byte) uint64 { return xxhash.Sum64(b) }

// newBurak keeps the peer's default of 271 partitions until there would be too
// few to go round.
func newBurak(names []string) *burak.Consistent {
	c := burak.Config{Hasher: xxHasher{}}
	if len(names) > burak.DefaultPartitionCount {
		c.PartitionCount = 2711
	}
	return burak.New(input.Convert(names, func(name string) burak.Member { return member(name) }), c)
}

func burakOwner(c *burak.Consistent) owner {
	return func(key string) string { return c.LocateKey([]byte(key)).String() }
}
