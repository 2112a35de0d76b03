package ratelimitbench

import (
	"context"
	"fmt"
	"net/netip"
	"time"

	"github.com/sethvargo/go-limiter"
	"github.com/sethvargo/go-limiter/memorystore"

	"github.com/sysalgo/sysalgo/bench/internal/input"
	"github.com/sysalgo/sysalgo/bench/internal/measure"
	"github.com/sysalgo/sysalgo/ratelimit"
)

// slow admits every request of a race, and refills so slowly that no key is forgotten.
var slow = ratelimit.Limit{Count: 1, Per: time.Hour, Burst: 500_000}

// address returns the key of client i. No two clients have the same.
func address(i int) string {
	x := uint32(i) * 2654435761
	return netip.AddrFrom4([4]byte{byte(x >> 24), byte(x >> 16), byte(x >> 8), byte(x)}).String()
}

func addresses(n int) []string { return input.Make(n, address) }

func take(k *ratelimit.Keyed, key string) uint64 {
	d, _ := k.Take(context.Background(), key, 1) // an error is a refusal, and shows in the answer
	return measure.One(d.OK)
}

func peerTake(store limiter.Store, key string) uint64 {
	_, _, _, ok, _ := store.Take(context.Background(), key)
	return measure.One(ok)
}

// newKeyed returns a limiter that has room for maxKeys, and holds these.
func newKeyed(maxKeys int, keys []string) *ratelimit.Keyed {
	k := measure.Must(ratelimit.NewKeyed(maxKeys, slow))
	for _, key := range keys {
		take(k, key)
	}
	return k
}

func newPeer(keys []string) limiter.Store {
	store := measure.Must(memorystore.New(&memorystore.Config{Tokens: uint64(slow.Burst), Interval: time.Hour, DisablePurge: true}))
	for _, key := range keys {
		peerTake(store, key)
	}
	return store
}

func keyed(s *measure.Session) {
	const peerName = "go-limiter (fixed windows, no cap on keys)"
	clients, ops := s.Size(1_000_000, 1000), s.Size(200_000, 1000)
	keys := addresses(clients)
	ours, ourSize := measure.Heap(clients, func() *ratelimit.Keyed { return newKeyed(clients, keys) })
	peer, peerSize := measure.Heap(clients, func() limiter.Store { return newPeer(keys) })
	s.Figure("Memory/Keyed/keys=1M", "bytes a key", ourSize, measure.Others{"go-limiter, without the keys' text": peerSize})

	taking := func(goroutines int, requests []string) (_, _ measure.Entrant) {
		return measure.Parallel(measure.Ours, goroutines, requests, func(key string) uint64 { return take(ours, key) }).WantAll(),
			measure.Parallel(peerName, goroutines, requests, func(key string) uint64 { return peerTake(peer, key) })
	}
	for _, goroutines := range []int{1, 2} {
		a, b := taking(goroutines, input.Convert(input.Even(ops, clients), address))
		s.Race(fmt.Sprint("Keyed.Take/keys=1M/goroutines=", goroutines), a.NoAlloc(), b)
	}

	among := func(name string, k *ratelimit.Keyed) measure.Entrant {
		return measure.Each(name, input.Convert(input.Even(ops, k.Len()), address), func(key string) uint64 { return take(k, key) }).WantAll()
	}
	s.Growth("Keyed.Take", among("1M keys", ours), among("100k keys", newKeyed(clients/10, keys[:clients/10])))

	// Each run of these starts on an empty limiter.
	for _, c := range []struct {
		name       string
		goroutines int
		clients    []int
	}{
		{"keys=skewed", 1, input.Skewed(ops, clients)},
		{"keys=new", 1, input.Indexes(ops)},
		{"keys=1000", 1, input.Even(ops, 1000)},
		{"keys=1/goroutines=2", 2, make([]int, ops)},
	} {
		a, b := taking(c.goroutines, input.Convert(c.clients, address))
		s.Race("Keyed.Take/"+c.name, a.Before(func() { ours = newKeyed(clients, nil) }), b.Before(func() { peer = newPeer(nil) }))
	}
}
