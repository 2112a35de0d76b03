package ratelimitbench

import (
	"bytes"
	"context"
	"fmt"
	"hash/maphash"
	"math/rand/v2"
	"net/netip"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/sethvargo/go-limiter"
	"github.com/sethvargo/go-limiter/memorystore"

	"github.com/sysalgo/sysalgo/bench/internal/measure"
	"github.com/sysalgo/sysalgo/ratelimit"
)

// slow admits every request of a run, and refills so slowly that every key stays in debt.
var slow = ratelimit.Limit{Count: 1, Per: time.Hour, Burst: 500_000}

const fixedWindows = "fixed windows, no cap on keys"

// address returns the key of client i. No two clients have the same.
func address(i int) string {
	x := uint32(i) * 2654435761
	return netip.AddrFrom4([4]byte{byte(x >> 24), byte(x >> 16), byte(x >> 8), byte(x)}).String()
}

// addresses returns the keys of clients from first on.
func addresses(first, n int) []string {
	keys := make([]string, n)
	for i := range keys {
		keys[i] = address(first + i)
	}
	return keys
}

// requests returns the keys of random clients. Each is a string of its own, as
// it would be if it had come with a request.
func requests(clients, n int) []string {
	rng := rand.New(rand.NewPCG(1, 2))
	keys := make([]string, n)
	for i := range keys {
		keys[i] = address(rng.IntN(clients))
	}
	return keys
}

// skewed is requests for traffic in which a few clients send most, by Zipf's law.
func skewed(clients, n int) []string {
	zipf := rand.NewZipf(rand.New(rand.NewPCG(1, 2)), 1.01, 1, uint64(clients-1))
	keys := make([]string, n)
	for i := range keys {
		keys[i] = address(int(zipf.Uint64()))
	}
	return keys
}

func taking(l ratelimit.Limiter, keys []string) func(from, to int) uint64 {
	return func(from, to int) (n uint64) {
		for _, key := range keys[from:to] {
			d, _ := l.Take(context.Background(), key, 1) // an error is a refusal, and shows in the digest
			n += one(d.OK)
		}
		return n
	}
}

func peerTaking(store limiter.Store, keys []string) func(from, to int) uint64 {
	return func(from, to int) (n uint64) {
		for _, key := range keys[from:to] {
			_, _, _, ok, _ := store.Take(context.Background(), key)
			n += one(ok)
		}
		return n
	}
}

// filled returns a Keyed that holds keys and has room for no more, and its bytes a key.
func filled(s *measure.Session, keys []string, limits ...ratelimit.Limit) (*ratelimit.Keyed, float64) {
	k, size := measure.Heap(func() *ratelimit.Keyed {
		k, err := ratelimit.NewKeyed(len(keys), limits...)
		s.Check(err)
		taking(k, keys)(0, len(keys))
		return k
	})
	if k.Len() != len(keys) {
		s.Fatalf("Keyed holds %d of %d keys", k.Len(), len(keys))
	}
	runtime.KeepAlive(keys)
	return k, size / float64(len(keys))
}

func newPeer(s *measure.Session) limiter.Store {
	store, err := memorystore.New(&memorystore.Config{Tokens: uint64(slow.Burst), Interval: time.Hour, DisablePurge: true})
	s.Check(err)
	return store
}

func keyed(s *measure.Session) {
	clients, ops := s.Size(1_000_000, 1000), s.Size(500_000, 1000)
	keys, calls := addresses(0, clients), requests(clients, ops)
	ours, ourBytes := filled(s, keys, slow)
	peer, peerBytes := measure.Heap(func() limiter.Store {
		store := newPeer(s)
		peerTaking(store, keys)(0, clients)
		return store
	})
	s.Figure(measure.Figure{
		Name: fmt.Sprintf("Keyed memory/keys=%d", clients), Unit: "bytes a key", Ours: ourBytes, AtMost: 80, Brief: true,
		Note:   "The peer also keeps the text of each key, which is not counted here.",
		Others: []measure.Value{{Name: "go-limiter", Value: peerBytes / float64(clients)}},
	})

	// The floor touches memory of the size of our table, at a hashed place.
	seed, words := maphash.MakeSeed(), make([]uint64, 4*clients)
	floor := func(from, to int) (n uint64) {
		start := time.Now()
		for _, key := range calls[from:to] {
			n += uint64(time.Since(start)) + words[maphash.String(seed, key)%uint64(len(words))]
		}
		return n
	}
	for i := range words {
		words[i] = 1
	}
	const note = "Keys are equally likely, and all are held already."
	for cores := 1; cores <= 2; cores++ {
		s.Race(measure.Race{
			Name: fmt.Sprintf("Keyed.Take/keys=%d/cores=%d", clients, cores), Note: note,
			Ops: ops, Procs: cores, NoAlloc: true, Brief: cores == 1,
			Ours: measure.Entrant{Run: split(cores, ops, taking(ours, calls))},
			Others: []measure.Entrant{
				{Name: "go-limiter", Lesser: fixedWindows, Target: 1.5, Run: split(cores, ops, peerTaking(peer, calls))},
				{Name: "one hash, clock read and cache miss", Role: measure.Floor, Run: split(cores, ops, floor)},
			},
		})
	}

	quota, err := ratelimit.NewQuota(clients, slow.Burst, ratelimit.Month, time.UTC)
	s.Check(err)
	taking(quota, keys)(0, clients)
	s.Race(measure.Race{
		Name: fmt.Sprintf("Quota.Take/keys=%d", clients), Ops: ops, NoAlloc: true, Brief: true,
		Ours:   measure.Entrant{Run: split(1, ops, taking(quota, calls))},
		Others: []measure.Entrant{{Name: "Keyed.Take", Role: measure.Self, Within: 1.05, Run: split(1, ops, taking(ours, calls))}},
	})

	// Each of these races starts its runs on new limiters.
	fresh := func(r measure.Race, cores int, calls []string) {
		s.Race(measure.Race{
			Name: r.Name, Note: r.Note, Headline: r.Headline, Lost: r.Lost, Ops: len(calls), Procs: cores,
			Ours: measure.Entrant{
				Reset: func() {
					var err error
					ours, err = ratelimit.NewKeyed(clients, slow)
					s.Check(err)
				},
				Run: func() uint64 { return split(cores, len(calls), taking(ours, calls))() },
			},
			Others: []measure.Entrant{{
				Name: "go-limiter", Lesser: fixedWindows,
				Reset: func() { peer = newPeer(s) },
				Run:   func() uint64 { return split(cores, len(calls), peerTaking(peer, calls))() },
			}},
		})
	}
	fresh(measure.Race{
		Name: "Keyed.Take/skewed keys", Headline: true,
		Note: "A million clients by Zipf's law, on a new limiter, so that a few keys are hot and many are new.",
	}, 1, skewed(clients, ops))
	fresh(measure.Race{Name: "Keyed.Take/new keys", Note: "Each key is new, and the tables grow from empty."}, 1, keys[:clients/5])
	fresh(measure.Race{Name: "Keyed.Take/keys=1000"}, 1, requests(1000, ops/5))
	fresh(measure.Race{
		Name: "Keyed.Take/one hot key/cores=2",
		Lost: "Both take one lock by turns, and the peer only counts down a fixed window under it.",
	}, 2, requests(1, ops/5))
}

// saving measures a save, and the longest that a Take is held up by one.
func saving(s *measure.Session) {
	clients := s.Size(1_000_000, 1000)
	keys := addresses(0, clients)
	k, _ := filled(s, keys, slow)
	var file bytes.Buffer
	save := func() uint64 {
		file.Reset()
		n, err := k.WriteTo(&file)
		s.Check(err)
		return uint64(n)
	}
	save()
	s.Race(measure.Race{
		Name: fmt.Sprintf("Keyed.WriteTo/keys=%d", clients), Ops: clients,
		Ours: measure.Entrant{Run: save},
		Others: []measure.Entrant{{Name: "ReadFrom", Role: measure.Self, Run: func() uint64 {
			n, err := k.ReadFrom(bytes.NewReader(file.Bytes()))
			s.Check(err)
			return uint64(n)
		}}},
	})

	var worst, whole []time.Duration
	for range 5 {
		var done atomic.Bool
		var longest time.Duration
		var wg sync.WaitGroup
		wg.Go(func() {
			for i := 0; !done.Load(); i = (i + 1) % clients {
				start := time.Now()
				taking(k, keys)(i, i+1)
				longest = max(longest, time.Since(start))
			}
		})
		start := time.Now()
		save()
		whole = append(whole, time.Since(start))
		done.Store(true)
		wg.Wait()
		worst = append(worst, longest)
	}
	s.Figure(measure.Figure{
		Name: fmt.Sprintf("Slowest Take during a save/keys=%d", clients), Unit: "ms", Ours: percentile(worst, 50),
		Note:   "The median of five saves.",
		Others: []measure.Value{{Name: "the whole save", Value: percentile(whole, 50)}},
	})
}

func growth(s *measure.Session) {
	clients, ops := s.Size(1_000_000, 1000), s.Size(200_000, 1000)
	keys := addresses(0, clients)
	usual, usualBytes := filled(s, keys, slow)
	small, smallBytes := filled(s, keys[:clients/10], slow)
	base := measure.Entrant{Name: "keys that are held", Role: measure.Self, Run: split(1, ops, taking(usual, requests(clients, ops)))}
	tenth := fmt.Sprintf("keys=%d", clients/10)
	s.Race(measure.Race{
		Name: fmt.Sprintf("Keyed.Take/keys=%d", clients), Ops: ops,
		Note:   "The work is the same. The smaller table stays in the cache.",
		Ours:   measure.Entrant{Run: base.Run},
		Others: []measure.Entrant{{Name: tenth, Role: measure.Self, Run: split(1, ops, taking(small, requests(clients/10, ops)))}},
	})
	s.Race(measure.Race{
		Name: "Keyed.Take/flood, every key in debt", Ops: ops, NoAlloc: true,
		Ours:   measure.Entrant{Run: split(1, ops, taking(usual, addresses(clients, ops)))},
		Others: []measure.Entrant{base},
	})

	brief, err := ratelimit.NewKeyed(clients, ratelimit.Limit{Count: 1, Per: time.Millisecond})
	s.Check(err)
	s.Race(measure.Race{
		Name: "Keyed.Take/flood, keys refill in 1 ms", Ops: ops,
		Note:   "Each key is new, and takes the place of one that has refilled.",
		Ours:   measure.Entrant{Run: split(1, ops, taking(brief, keys))},
		Others: []measure.Entrant{base},
	})

	long := addresses(0, clients/10)
	for i := range long {
		long[i] = strings.Repeat("x", 500) + long[i]
	}
	_, longBytes := filled(s, long, slow)
	_, twoBytes := filled(s, keys[:clients/10], slow, ample)
	s.Figure(measure.Figure{
		Name: fmt.Sprintf("Keyed memory/keys=%d", clients), Unit: "bytes a key", Ours: usualBytes, AtMost: 80,
		Others: []measure.Value{
			{Name: tenth, Value: smallBytes},
			{Name: tenth + " of 500 bytes", Value: longBytes},
			{Name: tenth + " with two limits", Value: twoBytes},
		},
	})
}
