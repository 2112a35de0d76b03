package bitmapbench

import (
	"bytes"
	"io"

	"github.com/RoaringBitmap/roaring/v2"
	"github.com/bits-and-blooms/bitset"
	"github.com/weaviate/sroar"

	"github.com/sysalgo/sysalgo/bench/internal/input"
	"github.com/sysalgo/sysalgo/bench/internal/measure"
	"github.com/sysalgo/sysalgo/bitmap"
)

// race runs every job on the collection.
func (c *collection) race(s *measure.Session) {
	s.Race("Of/"+c.name,
		measure.Build(measure.Ours, c.total, c.buildOurs, countAll((*bitmap.Bitmap).Count)).WantAll(),
		measure.Build(roaringName, c.total, c.buildRoaring, countAll((*roaring.Bitmap).GetCardinality)),
		measure.Build(sroarName, c.total, c.buildSroar, countAll(sroarCount)))
	c.raceCombining(s)
	c.raceContains(s)
	c.raceListing(s)
	c.raceCursors(s)
	c.raceSaving(s)
	c.raceViews(s)
}

func sroarCount(b *sroar.Bitmap) uint64 { return uint64(b.GetCardinality()) }

func countAll[S any](count func(S) uint64) func([]S) uint64 {
	return func(sets []S) uint64 { return measure.Each("", sets, count).Answer() }
}

// pairs returns an entrant that combines each set with the next, and counts the result.
func pairs[S any](name string, sets []S, combine func(a, b S) uint64) measure.Entrant {
	return measure.Each(name, input.Indexes(len(sets)-1), func(i int) uint64 { return combine(sets[i], sets[i+1]) })
}

func (c *collection) raceCombining(s *measure.Session) {
	// In some collections no two sets meet, so a plain merge of the lists says what is right.
	common := pairs("", c.ids, func(a, b []uint64) (n uint64) {
		for len(a) > 0 && len(b) > 0 {
			n += measure.One(a[0] == b[0])
			a, b = a[measure.One(a[0] <= b[0]):], b[measure.One(b[0] <= a[0]):]
		}
		return n
	}).Answer()
	s.Race("And/"+c.name,
		pairs(measure.Ours, c.ours, func(a, b *bitmap.Bitmap) uint64 { return bitmap.And(a, b).Count() }).Want(common),
		pairs(roaringName, c.roaring, func(a, b *roaring.Bitmap) uint64 { return roaring.And(a, b).GetCardinality() }).Want(common),
		pairs(sroarName, c.sroar, func(a, b *sroar.Bitmap) uint64 { return sroarCount(sroar.And(a, b)) }).Want(common))
	s.Race("AndCount/"+c.name,
		pairs(measure.Ours, c.ours, (*bitmap.Bitmap).AndCount).Want(common).NoAlloc(),
		pairs(roaringName, c.roaring, (*roaring.Bitmap).AndCardinality).Want(common))
	s.Race("Or/two/"+c.name,
		pairs(measure.Ours, c.ours, func(a, b *bitmap.Bitmap) uint64 { return bitmap.Or(a, b).Count() }),
		pairs(roaringName, c.roaring, func(a, b *roaring.Bitmap) uint64 { return roaring.Or(a, b).GetCardinality() }),
		pairs(sroarName, c.sroar, func(a, b *sroar.Bitmap) uint64 { return sroarCount(sroar.Or(a, b)) }))
	if len(c.ids) > 2 {
		s.Race("Or/all/"+c.name,
			measure.Loop(measure.Ours, 1, func() uint64 { return bitmap.Or(c.ours...).Count() }),
			measure.Loop(roaringName, 1, func() uint64 { return roaring.FastOr(c.roaring...).GetCardinality() }))
	}
}

func (c *collection) raceContains(s *measure.Session) {
	const maxFlatBytes = 128 << 20
	each := s.Size(100_000, 3000) / len(c.ids)
	asked := input.Convert(c.ids, func(ids []uint64) []uint64 { return queries(ids, c.greatestID, each) })
	ours := measure.Loop(measure.Ours, each*len(asked), func() (n uint64) {
		for i, b := range c.ours {
			for _, id := range asked[i] {
				n += measure.One(b.Contains(id))
			}
		}
		return n
	})
	others := []measure.Entrant{measure.Loop(roaringName, each*len(asked), func() (n uint64) {
		for i, b := range c.roaring {
			for _, id := range asked[i] {
				n += measure.One(b.Contains(uint32(id)))
			}
		}
		return n
	})}
	if c.greatestID/8*uint64(len(c.ids)) <= maxFlatBytes {
		flat := input.Convert(c.ids, func(ids []uint64) *bitset.BitSet { return fillFlat(ids, c.greatestID) })
		others = append(others, measure.Loop(flatName, each*len(asked), func() (n uint64) {
			for i, b := range flat {
				for _, id := range asked[i] {
					n += measure.One(b.Test(uint(id)))
				}
			}
			return n
		}).ForScale())
	}
	s.Race("Contains/"+c.name, ours.NoAlloc(), others...)
}

func fillFlat(ids []uint64, greatest uint64) *bitset.BitSet {
	b := bitset.New(uint(greatest + 1))
	for _, id := range ids {
		b.Set(uint(id))
	}
	return b
}

func (c *collection) raceListing(s *measure.Session) {
	buffer := make([]uint32, 1024)
	s.Race("All/"+c.name, measure.Loop(measure.Ours, c.total, func() (sum uint64) {
		for _, b := range c.ours {
			for id := range b.All() {
				sum += id
			}
		}
		return sum
	}), measure.Loop(roaringName, c.total, func() (sum uint64) {
		var it roaring.ManyIntIterator
		for _, b := range c.roaring {
			it.Initialize(b)
			for n := it.NextMany(buffer); n > 0; n = it.NextMany(buffer) {
				for _, id := range buffer[:n] {
					sum += uint64(id)
				}
			}
		}
		return sum
	}))
}

func (c *collection) raceSaving(s *measure.Session) {
	write, read, ourSize := saving(measure.Ours, c.ours, func(r *bytes.Reader) uint64 { return measure.Must(bitmap.Read(r, r.Size())).Count() })
	peerWrite, peerRead, peerSize := saving(roaringName+" (no checksum)", c.roaring, func(r *bytes.Reader) uint64 {
		b := roaring.New()
		measure.Must(b.ReadFrom(r))
		return b.GetCardinality()
	})
	s.Race("WriteTo/"+c.name, write.Want(uint64(c.total)), peerWrite)
	s.Race("Read/"+c.name, read.Want(uint64(c.total)), peerRead)
	s.Figure("Saved/"+c.name, "bytes an ID", ourSize/float64(c.total), measure.Others{roaringName: peerSize / float64(c.total)})
}

// saving returns entrants that write the sets and read them, and the bytes written.
// Both answer with the number of IDs that can be read back.
func saving[S io.WriterTo](name string, sets []S, readCount func(*bytes.Reader) uint64) (write, read measure.Entrant, size float64) {
	var file bytes.Buffer
	read = measure.Loop(name, len(sets), func() (n uint64) {
		for r := bytes.NewReader(file.Bytes()); r.Len() > 0; {
			n += readCount(r)
		}
		return n
	})
	write = measure.Each(name, sets, func(b S) uint64 { return uint64(measure.Must(b.WriteTo(&file))) }).Before(file.Reset)
	return write.Then(read.Answer), read, float64(write.Answer())
}
