package bitmapbench

import (
	"github.com/RoaringBitmap/roaring/v2"

	"github.com/sysalgo/sysalgo/bench/internal/input"
	"github.com/sysalgo/sysalgo/bench/internal/measure"
	"github.com/sysalgo/sysalgo/bitmap"
)

// raceViews opens each set in place, as a search index does.
func (c *collection) raceViews(s *measure.Session) {
	saved := input.Convert(c.ours, func(b *bitmap.Bitmap) []byte { return measure.Must(b.AppendRoaring(nil)) })
	s.Race("ViewRoaring/"+c.name,
		measure.Build(measure.Ours, len(saved), func() []*bitmap.Bitmap {
			return input.Convert(saved, func(data []byte) *bitmap.Bitmap { return measure.Must(bitmap.ViewRoaring(data)) })
		}, countAll((*bitmap.Bitmap).Count)).Want(uint64(c.total)),
		measure.Build(roaringName, len(saved), func() []*roaring.Bitmap {
			return input.Convert(saved, func(data []byte) *roaring.Bitmap {
				b := roaring.New()
				measure.Must(b.FromBuffer(data))
				return b
			})
		}, countAll((*roaring.Bitmap).GetCardinality)))
}

// eachSet returns an entrant that adds up what read finds in each set.
func (c *collection) eachSet(name string, ops int, read func(i int) uint64) measure.Entrant {
	return measure.Loop(name, ops, func() (sum uint64) {
		for i := range c.ids {
			sum += read(i)
		}
		return sum
	})
}

func (c *collection) raceCursors(s *measure.Session) {
	var it roaring.IntIterator
	s.Race("Cursor/Next/"+c.name, c.eachSet(measure.Ours, c.total, func(i int) (sum uint64) {
		cursor := c.ours[i].Cursor()
		for id, ok := cursor.Next(); ok; id, ok = cursor.Next() {
			sum += id
		}
		return sum
	}).NoAlloc(), c.eachSet(roaringName, c.total, func(i int) (sum uint64) {
		for it.Initialize(c.roaring[i]); it.HasNext(); {
			sum += uint64(it.Next())
		}
		return sum
	}))

	// Each skip goes to a member, or just below one, from 2 to about 130 members on.
	r, skips := input.Rand(1), 0
	targets := input.Convert(c.ids, func(ids []uint64) (to []uint64) {
		for i := 0; i < len(ids); i += 2 + r.IntN(1<<r.IntN(8)) {
			to, skips = append(to, ids[i]-min(r.Uint64N(2), ids[i])), skips+1
		}
		return to
	})
	s.Race("Cursor/SkipTo/"+c.name, c.eachSet(measure.Ours, skips, func(i int) (sum uint64) {
		cursor := c.ours[i].Cursor()
		for _, to := range targets[i] {
			id, _ := cursor.SkipTo(to)
			sum += id
		}
		return sum
	}).NoAlloc(), c.eachSet(roaringName, skips, func(i int) (sum uint64) {
		it.Initialize(c.roaring[i])
		for _, to := range targets[i] {
			if it.AdvanceIfNeeded(uint32(to)); it.HasNext() {
				sum += uint64(it.Next())
			}
		}
		return sum
	}))

	var many roaring.ManyIntIterator
	wide, narrow := make([]uint64, 256), make([]uint32, 256)
	s.Race("Cursor/Fill/"+c.name, c.eachSet(measure.Ours, c.total, func(i int) (sum uint64) {
		cursor := c.ours[i].Cursor()
		for n := cursor.Fill(wide); n > 0; n = cursor.Fill(wide) {
			sum += wide[n-1]
		}
		return sum
	}).NoAlloc(), c.eachSet(roaringName, c.total, func(i int) (sum uint64) {
		many.Initialize(c.roaring[i])
		for n := many.NextMany(narrow); n > 0; n = many.NextMany(narrow) {
			sum += uint64(narrow[n-1])
		}
		return sum
	}))
}
