package bitmapbench

import (
	"archive/zip"
	"cmp"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"github.com/RoaringBitmap/roaring/v2"
	"github.com/weaviate/sroar"

	"github.com/sysalgo/sysalgo/bench/internal/input"
	"github.com/sysalgo/sysalgo/bench/internal/measure"
	"github.com/sysalgo/sysalgo/bitmap"
	"github.com/sysalgo/sysalgo/internal/testenv/dataset"
)

// A collection is the same sets in each library.
type collection struct {
	name       string
	ids        [][]uint64 // of each set, in order
	ids32      [][]uint32
	total      int    // IDs in all the sets
	greatestID uint64 // in any set

	ours    []*bitmap.Bitmap
	roaring []*roaring.Bitmap
	sroar   []*sroar.Bitmap
}

func newCollection(s *measure.Session, name string, ids [][]uint64) *collection {
	c := &collection{name: name, ids: ids}
	for _, set := range ids {
		c.ids32 = append(c.ids32, input.Convert(set, func(id uint64) uint32 { return uint32(id) }))
		c.total, c.greatestID = c.total+len(set), max(c.greatestID, set[len(set)-1])
	}
	var ourSize, roaringSize, sroarSize float64
	c.ours, ourSize = measure.Heap(c.total, c.buildOurs)
	c.roaring, roaringSize = measure.Heap(c.total, c.buildRoaring)
	c.sroar, sroarSize = measure.Heap(c.total, c.buildSroar)
	s.Figure("Memory/"+name, "bytes an ID", ourSize, measure.Others{roaringName: roaringSize, sroarName: sroarSize})
	return c
}

func (c *collection) buildOurs() []*bitmap.Bitmap {
	return input.Convert(c.ids, func(ids []uint64) *bitmap.Bitmap { return bitmap.Of(ids...) })
}

func (c *collection) buildRoaring() []*roaring.Bitmap {
	return input.Convert(c.ids32, func(ids []uint32) *roaring.Bitmap {
		b := roaring.BitmapOf(ids...)
		b.RunOptimize()
		return b
	})
}

func (c *collection) buildSroar() []*sroar.Bitmap { return input.Convert(c.ids, sroar.FromSortedList) }

// realSets returns one of Roaring's real data sets: the rows in which each of 200
// values of a table occurs. The numbers describe the sets of runs that stand in for it.
func realSets(s *measure.Session, name string, rows, mostRuns, longestRun uint64) *collection {
	n := s.Size(200, 30)
	path, ok := dataset.Path("sets/" + name + ".zip")
	if !ok {
		r := input.Rand(rows)
		return newCollection(s, name, input.Make(n, func(int) (ids []uint64) {
			for range 1 + mostRuns>>r.IntN(12) { // most are small, as the real ones are
				first := r.Uint64N(rows)
				ids = append(ids, input.Make(1+int(r.Uint64N(longestRun)), func(i int) uint64 { return first + uint64(i) })...)
			}
			return sorted(ids)
		}))
	}
	archive := measure.Must(zip.OpenReader(path))
	defer archive.Close()
	// The names differ in a number, so the shorter comes first.
	files := slices.SortedFunc(slices.Values(archive.File), func(a, b *zip.File) int {
		return cmp.Or(len(a.Name)-len(b.Name), strings.Compare(a.Name, b.Name))
	})
	return newCollection(s, name, input.Convert(files[:n], func(file *zip.File) []uint64 {
		text := strings.TrimSpace(string(measure.Must(fs.ReadFile(archive, file.Name))))
		return input.Convert(strings.Split(text, ","), func(id string) uint64 { return measure.Must(strconv.ParseUint(id, 10, 32)) })
	}))
}

// randomSets returns sets that each have about n of the IDs below users.
func randomSets(s *measure.Session, name string, sets, n, users int) *collection {
	scale := s.Size(1, 200)
	return newCollection(s, name, input.Make(sets, func(i int) []uint64 { return ascending(n/scale, uint64(users/scale), uint64(i)) }))
}

// ascending returns n IDs in order, at random gaps that take them up to about users.
func ascending(n int, users, seed uint64) []uint64 {
	r, gap, id := input.Rand(seed), float64(users)/float64(n), uint64(0)
	return input.Make(n, func(int) uint64 {
		id += 1 + uint64(r.ExpFloat64()*(gap-0.5))
		return id
	})
}

func sorted(ids []uint64) []uint64 {
	slices.Sort(ids)
	return slices.Compact(ids)
}

func shuffled(ids []uint64) []uint64 {
	return input.Convert(input.Rand(1).Perm(len(ids)), func(i int) uint64 { return ids[i] })
}

// queries returns n IDs. About half are members, and the rest are any up to greatest.
func queries(members []uint64, greatest uint64, n int) []uint64 {
	r := input.Rand(members[0])
	return input.Make(n, func(int) uint64 {
		if r.IntN(2) == 0 {
			return members[r.IntN(len(members))]
		}
		return r.Uint64N(greatest)
	})
}
