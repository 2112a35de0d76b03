package bitmapbench

import (
	kelindar "github.com/kelindar/bitmap"
	"github.com/weaviate/sroar"

	"github.com/sysalgo/sysalgo/bench/internal/measure"
)

// sroarLibrary keeps each set in one buffer, which is also its saved form.
func sroarLibrary(in input) library {
	sets, heap := measure.Heap(func() []*sroar.Bitmap { return buildAll(in.ids, sroar.FromSortedList) })
	saved := 0
	for _, b := range sets {
		saved += len(b.ToBuffer())
	}
	pairs := func(op func(a, b *sroar.Bitmap) *sroar.Bitmap) func() uint64 {
		return func() (n uint64) {
			for i, b := range sets[1:] {
				n += uint64(op(sets[i], b).GetCardinality())
			}
			return n
		}
	}
	return library{"sroar", "", heap, saved, map[string]func() uint64{
		"Of":        func() uint64 { return uint64(buildAll(in.ids, sroar.FromSortedList)[0].GetCardinality()) },
		"And":       pairs(sroar.And),
		"Or":        pairs(sroar.Or),
		"Or-of-all": func() uint64 { return uint64(sroar.FastOr(sets...).GetCardinality()) },
		"Contains": func() (n uint64) {
			for i, b := range sets {
				for _, id := range in.queries[i] {
					n += one(b.Contains(id))
				}
			}
			return n
		},
		"All": func() (sum uint64) {
			for _, b := range sets {
				for _, id := range b.ToArray() {
					sum += id
				}
			}
			return sum
		},
	}}
}

// kelindarLibrary is flat: it has a bit for every ID up to a set's greatest.
func kelindarLibrary(in input) library {
	of := func(ids []uint32) (b kelindar.Bitmap) {
		b.Grow(ids[len(ids)-1])
		for _, id := range ids {
			b.Set(id)
		}
		return b
	}
	sets, heap := measure.Heap(func() []kelindar.Bitmap { return buildAll(in.ids32, of) })
	saved := 0
	for _, b := range sets {
		saved += len(b.ToBytes())
	}
	var result kelindar.Bitmap // its operations work in place, on a copy that is reused
	pairs := func(op func(*kelindar.Bitmap, kelindar.Bitmap, ...kelindar.Bitmap)) func() uint64 {
		return func() (n uint64) {
			for i, b := range sets[1:] {
				result.Clear()
				sets[i].Clone(&result)
				op(&result, b)
				n += uint64(result.Count())
			}
			return n
		}
	}
	return library{"kelindar/bitmap", uncompressed, heap, saved, map[string]func() uint64{
		"Of":  func() uint64 { return uint64(buildAll(in.ids32, of)[0].Count()) },
		"And": pairs((*kelindar.Bitmap).And),
		"Or":  pairs((*kelindar.Bitmap).Or),
		"Or-of-all": func() uint64 {
			var union kelindar.Bitmap
			for _, b := range sets {
				union.Or(b)
			}
			return uint64(union.Count())
		},
		"Contains": func() (n uint64) {
			for i, b := range sets {
				for _, id := range in.queries[i] {
					n += one(b.Contains(uint32(id)))
				}
			}
			return n
		},
		"All": func() (sum uint64) {
			for _, b := range sets {
				b.Range(func(id uint32) { sum += uint64(id) })
			}
			return sum
		},
	}}
}
