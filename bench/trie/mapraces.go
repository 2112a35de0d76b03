package triebench

import (
	"fmt"
	"hash/maphash"
	"math/rand/v2"
	"runtime"

	"github.com/sysalgo/sysalgo/bench/internal/measure"
)

// hashesWin is why a Go map wins the races that it can enter.
const hashesWin = "A hash table goes straight to a key's slot, where an ordered map must first find its leaf and wait for that."

// targets holds a race's target for each contender, in their order.
type targets [len(contenders)]float64

// enter adds the contenders to r. The entrant function returns one with no Run
// for a contender that cannot take part.
func enter(r measure.Race, all []contender, want targets, entrant func(i int) measure.Entrant) measure.Race {
	r.Ours = entrant(sysalgo)
	for i := 1; i < len(all); i++ {
		if e := entrant(i); e.Run != nil {
			e.Name, e.Lesser, e.Target = all[i].name, all[i].lesser, want[i]
			r.Others = append(r.Others, e)
		}
	}
	return r
}

func running(op func(batch) uint64, b batch) measure.Entrant {
	if op == nil {
		return measure.Entrant{}
	}
	return measure.Entrant{Run: func() uint64 { return op(b) }}
}

// filled returns a contender that holds keys, and its bytes for each.
func filled(create func() contender, keys []string) (contender, float64) {
	c, size := measure.Heap(func() contender {
		c := create()
		c.set(owned(keys))
		return c
	})
	runtime.KeepAlive(keys)
	return c, size / float64(len(keys))
}

// owned returns a batch of copies, so that the keys that a map keeps are counted.
func owned(keys []string) batch {
	b := newBatch(keys)
	b.text = make([]string, len(keys))
	for i, key := range b.bytes {
		b.text[i] = string(key)
	}
	return b
}

func raceReads(s *measure.Session, set keySet) {
	all := make([]contender, len(contenders))
	memory := measure.Figure{Name: set.row("Memory"), Note: "A key and an int, with the key's bytes.", Unit: "bytes a key", AtMost: set.maxBytes, Brief: set.main}
	for _, i := range lightestFirst {
		if i == immutableRadix && !set.main {
			continue
		}
		var size float64
		if all[i], size = filled(contenders[i], set.keys); i == sysalgo {
			memory.Ours = size
		} else {
			memory.Others = append(memory.Others, measure.Value{Name: all[i].name, Value: size})
		}
	}
	s.Figure(memory)

	present := newBatch(sample(set.keys, 30_000, 5))
	want := targets{goRadix: 2, immutableRadix: 2, bTree: 2}
	if set.main {
		want[goMap] = 0.7
	}
	get := enter(measure.Race{
		Name: set.row("Get"), Note: set.source, Ops: len(present.text), NoAlloc: true, Headline: set.main, Lost: hashesWin,
	}, all, want, func(i int) measure.Entrant { return running(all[i].get, present) })
	get.Others = append(get.Others, lookupFloor(present.text, int(memory.Ours)*len(set.keys)))
	s.Race(get)

	for _, scan := range []struct {
		name          string
		length, count int
	}{{"Prefix/short", set.wide, 100}, {"Prefix/long", set.narrow, 5000}} {
		prefixes := sample(set.keys, scan.count, 6)
		for i, key := range prefixes {
			prefixes[i] = key[:min(len(key), scan.length)]
		}
		b := newBatch(prefixes)
		s.Race(enter(measure.Race{
			Name: set.row(scan.name), Note: "An operation is one whole scan. A short prefix has hundreds of keys or more, and a long one a few.",
			Ops: len(prefixes), NoAlloc: true, Headline: set.main && scan.length == set.wide,
			Lost: "A long prefix has few keys, so its scan is mostly the search for the first, in which both wait for memory.",
		}, all, targets{goRadix: 1.5, immutableRadix: 1.5}, func(i int) measure.Entrant { return running(all[i].scan, b) }))
	}

	if set.main {
		raceOthers(s, set, all)
		raceSnapshots(s, set, all, present)
	}
}

// raceOthers runs the races that have no target.
func raceOthers(s *measure.Session, set keySet, all []contender) {
	longer := sample(set.keys, 20_000, 7)
	for i := range longer {
		longer[i] += "/more"
	}
	extended := newBatch(longer)
	s.Race(enter(measure.Race{Name: set.row("LongestPrefix"), Ops: len(longer), NoAlloc: true},
		all, targets{}, func(i int) measure.Entrant { return running(all[i].longest, extended) }))

	doomed := newBatch(sample(set.keys, len(set.keys)/100, 8))
	s.Race(enter(measure.Race{
		Name: set.row("Delete"), Ops: len(doomed.text), Lost: hashesWin,
		Note: "The same keys are put back before each run, so much of what it touches is in the cache.",
	}, all, targets{}, func(i int) measure.Entrant {
		e := running(all[i].del, doomed)
		e.Reset = func() { all[i].set(doomed) }
		return e
	}))
}

func raceSnapshots(s *measure.Session, set keySet, all []contender, present batch) {
	fresh := sample(set.keys, 5000, 11)
	for i := range fresh {
		fresh[i] += "~"
	}
	added, ahead := newBatch(fresh), targets{immutableRadix: 1, bTree: 1}
	for _, every := range []int{1, 1000} {
		s.Race(enter(measure.Race{
			Name: set.row(fmt.Sprintf("Snapshot/Set/every=%d", every)), Ops: len(fresh), Brief: every == 1,
			Note: "An operation adds one key. The name says how many are added between snapshots.",
			Lost: "The first change to a leaf copies up to 128 keys, twice what the B-tree's node holds; large leaves are why reads are faster.",
		}, all, ahead, func(i int) measure.Entrant {
			if all[i].fork == nil {
				return measure.Entrant{}
			}
			return measure.Entrant{Run: func() uint64 { return all[i].fork(added, every) }}
		}))
	}
	s.Race(enter(measure.Race{Name: set.row("Snapshot/Get"), Ops: len(present.text), NoAlloc: true},
		all, ahead, func(i int) measure.Entrant { return running(all[i].getForked, present) }))
}

// lookupFloor hashes each key and reads one place in a table of the given size.
// Each place depends on the read before, so that the misses do not overlap.
func lookupFloor(keys []string, size int) measure.Entrant {
	table := make([]uint64, size/8+1)
	for i := range table {
		table[i] = rand.Uint64()
	}
	seed := maphash.MakeSeed()
	return measure.Entrant{Name: "one hash and one cache miss", Role: measure.Floor, Run: func() (last uint64) {
		for _, key := range keys {
			last = table[(maphash.String(seed, key)^last)>>32*uint64(len(table))>>32]
		}
		return last
	}}
}

// building returns an entrant that fills an empty map.
func building(create func() contender, b batch) measure.Entrant {
	return measure.Entrant{Ops: len(b.text), Reset: runtime.GC, Run: func() uint64 { return create().set(b) }}
}

func raceSet(s *measure.Session, set keySet) {
	var all []contender
	for _, create := range contenders {
		all = append(all, create())
	}
	note := "Each map is filled from empty. Only sysalgo copies the keys."
	if set.main {
		note += " go-immutable-radix uses one transaction and, to save time, takes a tenth of the keys, which favours it."
	}
	whole, tenth := newBatch(set.keys), newBatch(set.keys[:len(set.keys)/10])
	s.Race(enter(measure.Race{
		Name: set.row("Set"), Brief: set.main, Lost: hashesWin,
		Note: note,
	}, all, targets{goRadix: 1.5, immutableRadix: 1.5, bTree: 1.5}, func(i int) measure.Entrant {
		if i != immutableRadix {
			return building(contenders[i], whole)
		}
		if !set.main {
			return measure.Entrant{}
		}
		e := building(contenders[i], tenth)
		e.Differs = true
		return e
	}))
}
