package triebench

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strings"

	radix "github.com/armon/go-radix"
	"github.com/tidwall/btree"

	"github.com/sysalgo/sysalgo/bench/internal/input"
	"github.com/sysalgo/sysalgo/bench/internal/measure"
	"github.com/sysalgo/sysalgo/trie"
)

const (
	btreeName = "tidwall/btree"
	radixName = "armon/go-radix"
	mapName   = "Go map"
)

// manyWords returns Debian's wamerican-insane in random order, or as many made-up words.
func manyWords(s *measure.Session) []string {
	n := s.Size(663_473, 3000)
	data, err := os.ReadFile("/usr/share/dict/american-english-insane")
	if err != nil {
		return input.Distinct(n, 1, input.Word)
	}
	return input.Sample(strings.Fields(string(data)), n, 1)
}

// shopURLs returns made-up URLs that share long prefixes.
func shopURLs(s *measure.Session) []string {
	sections := []string{"articles", "catalogue/items", "downloads", "users/profiles"}
	return input.Distinct(s.Size(500_000, 3000), 1, func(r *rand.Rand) string {
		return fmt.Sprintf("https://www.shop%02d.example.com/%s/%d/%02d/%s",
			r.IntN(100), sections[r.IntN(len(sections))], 2015+r.IntN(10), 1+r.IntN(12), input.Word(r))
	})
}

// A store is the calls that every map has.
type store struct {
	name   string
	set    func(key string, v int)
	get    func(key string) int // 0 if it is absent
	delete func(key string)
}

func ourStore(name string, m *trie.Map[int]) store {
	return store{
		name, func(key string, v int) { m.Set(key, v) },
		func(key string) int { v, _ := m.Get(key); return v },
		func(key string) { m.Delete(key) },
	}
}

// fill sets copies of the keys, so that the size includes the bytes that a map keeps.
// It returns the bytes a key.
func (st store) fill(keys []string) float64 {
	_, size := measure.Heap(len(keys), func() store {
		for i, key := range keys {
			st.set(strings.Clone(key), i+1)
		}
		return st
	})
	return size
}

func (st store) getting(keys []string) measure.Entrant {
	return measure.Each(st.name, keys, func(key string) uint64 { return uint64(st.get(key)) })
}

// changing returns entrants that add the keys and delete them. Each undoes the other's
// work before a run, and answers with the number of the keys that are there after it.
func (st store) changing(keys []string) (_, _ measure.Entrant) {
	set := measure.Each(st.name, keys, func(key string) uint64 { st.set(key, 1); return 0 })
	remove := measure.Each(st.name, keys, func(key string) uint64 { st.delete(key); return 0 })
	held := st.getting(keys).Answer
	return set.Before(func() { remove.Answer() }).Then(held).WantAll(), remove.Before(func() { set.Answer() }).Then(held).Want(0)
}

// raceMaps races the maps when they hold the keys. Prefixes of the length wide have
// hundreds of keys or more, and those of the length narrow have a few.
func raceMaps(s *measure.Session, name string, keys []string, wide, narrow int) {
	m, b, r, plain := new(trie.Map[int]), new(btree.Map[string, int]), radix.New(), map[string]int{}
	ours := ourStore(measure.Ours, m)
	goMap := store{
		mapName, func(key string, v int) { plain[key] = v },
		func(key string) int { return plain[key] },
		func(key string) { delete(plain, key) },
	}
	bTree := store{
		btreeName, func(key string, v int) { b.Set(key, v) },
		func(key string) int { v, _ := b.Get(key); return v },
		func(key string) { b.Delete(key) },
	}
	goRadix := store{
		radixName, func(key string, v int) { r.Insert(key, v) },
		func(key string) int { boxed, _ := r.Get(key); v, _ := boxed.(int); return v },
		func(key string) { r.Delete(key) },
	}
	s.Figure("Memory/Map/"+name, "bytes a key", ours.fill(keys),
		measure.Others{mapName: goMap.fill(keys), btreeName: bTree.fill(keys), radixName: goRadix.fill(keys)})

	present := input.Sample(keys, 30_000, 5)
	s.Race("Get/"+name, ours.getting(present).NoAlloc(), bTree.getting(present), goRadix.getting(present), goMap.getting(present).ForScale())
	racePrefix(s, "Prefix/short/"+name, m, b, r, prefixes(keys, 100, wide))
	racePrefix(s, "Prefix/long/"+name, m, b, r, prefixes(keys, 5000, narrow))

	absent := input.Convert(input.Sample(keys, s.Size(20_000, 200), 7), func(key string) string { return key + "/more" })
	s.Race("LongestPrefix/"+name,
		measure.Each(measure.Ours, absent, func(text string) uint64 {
			key, v, _ := m.LongestPrefix(text)
			return mix(0, key, v)
		}).NoAlloc(),
		measure.Each(radixName, absent, func(text string) uint64 {
			key, v, _ := r.LongestPrefix(text)
			return mix(0, key, v.(int))
		}))

	s.Race("Prefixes/"+name,
		measure.Each(measure.Ours, absent, func(text string) (sum uint64) {
			for key, v := range m.Prefixes(text) {
				sum = mix(sum, key, v)
			}
			return sum
		}).NoAlloc(),
		measure.Each(radixName, absent, func(text string) (sum uint64) {
			r.WalkPath(text, func(key string, v any) bool {
				sum = mix(sum, key, v.(int))
				return false
			})
			return sum
		}))
	raceCursor(s, "Cursor/100 steps/"+name, m, b, present[:len(present)/10])

	fewer := keys[:len(keys)/10]
	tenth := ourStore(fmt.Sprint(len(fewer), " keys"), new(trie.Map[int]))
	tenth.fill(fewer)
	finding := func(st store, keys []string) measure.Entrant {
		return measure.Count(st.name, input.Sample(keys, 30_000, 9), func(key string) bool { return st.get(key) > 0 }).WantAll()
	}
	s.Growth("Get/"+name, finding(ourStore(fmt.Sprint(len(keys), " keys"), m), keys), finding(tenth, fewer))

	var sets, deletes [4]measure.Entrant
	for i, st := range []store{ours, bTree, goRadix, goMap} {
		sets[i], deletes[i] = st.changing(absent)
	}
	s.Race("Set/"+name, sets[0], sets[1], sets[2], sets[3].ForScale())
	s.Race("Delete/"+name, deletes[0], deletes[1], deletes[2], deletes[3].ForScale())

	fresh := input.Convert(absent[:len(absent)/4], func(key string) string { return key + "~" })
	for _, every := range []int{1, 1000} {
		s.Race(fmt.Sprintf("Snapshot/Set/every=%d/%s", every, name),
			snapshotting(measure.Ours, m, (*trie.Map[int]).Snapshot, fresh, every),
			snapshotting(btreeName, b, (*btree.Map[string, int]).Copy, fresh, every))
	}
}

func prefixes(keys []string, n, length int) []string {
	return input.Convert(input.Sample(keys, n, 6), func(key string) string { return key[:min(len(key), length)] })
}

// racePrefix counts a whole scan as one operation.
func racePrefix(s *measure.Session, name string, m *trie.Map[int], b *btree.Map[string, int], r *radix.Tree, prefixes []string) {
	s.Race(name, measure.Each(measure.Ours, prefixes, func(prefix string) (sum uint64) {
		for key, v := range m.Prefix(prefix) {
			sum = mix(sum, key, v)
		}
		return sum
	}).NoAlloc(), measure.Each(btreeName, prefixes, func(prefix string) (sum uint64) {
		b.Ascend(prefix, func(key string, v int) bool {
			if !strings.HasPrefix(key, prefix) {
				return false
			}
			sum = mix(sum, key, v)
			return true
		})
		return sum
	}), measure.Each(radixName, prefixes, func(prefix string) (sum uint64) {
		r.WalkPrefix(prefix, func(key string, v any) bool {
			sum = mix(sum, key, v.(int))
			return false
		})
		return sum
	}))
}

// raceCursor counts a seek and the steps after it as one operation.
func raceCursor(s *measure.Session, name string, m *trie.Map[int], b *btree.Map[string, int], starts []string) {
	const steps = 100
	s.Race(name, measure.Each(measure.Ours, starts, func(start string) (sum uint64) {
		c := m.Cursor(start)
		for range steps {
			if key, v, ok := c.Next(); ok {
				sum = mix(sum, key, v)
			}
		}
		return sum
	}).NoAlloc(), measure.Each(btreeName, starts, func(start string) (sum uint64) {
		it := b.Iter()
		for i, ok := 0, it.Seek(start); ok && i < steps; i, ok = i+1, it.Next() {
			sum = mix(sum, it.Key(), it.Value())
		}
		return sum
	}))
}

type sharingMap interface {
	Set(key string, v int) (int, bool)
	Len() int
}

// snapshotting adds the keys to a snapshot of m, and takes a further snapshot before
// every so many. The answer holds the keys gained by the map and by its last snapshot.
func snapshotting[M sharingMap](name string, m M, snapshot func(M) M, keys []string, every int) measure.Entrant {
	return measure.Loop(name, len(keys), func() uint64 {
		live, last := snapshot(m), m
		for i, key := range keys {
			if i%every == 0 {
				last = snapshot(live)
			}
			live.Set(key, i)
		}
		return uint64(live.Len()-m.Len())<<32 | uint64(last.Len()-m.Len())
	})
}
