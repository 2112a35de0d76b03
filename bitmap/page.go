package bitmap

import (
	"slices"

	"github.com/bits-and-blooms/bitset"
)

const (
	blockBits  = 16
	blockSize  = 1 << blockBits // IDs in a block
	maxOffset  = blockSize - 1
	blockWords = blockSize / 64
	blockBytes = blockSize / 8
	allBlocks  = 1 << (64 - blockBits)
	maxData    = blockBytes / 2 // offsets, or ends of runs, that take as much room as bits
)

// A block gets a page once that takes no more memory than its loose IDs. Bulk
// calls give a page its smallest form. Single Adds turn offsets to bits sooner,
// since each insertion would shift kilobytes.
//
// A block moves back at half the count. The gap keeps a block whose count
// hovers from being converted over and over.
const (
	maxLoose   = 7    // a block with more IDs gets a page
	minPage    = 4    // a page with fewer is given up
	maxShifted = 2048 // a page that is added to at this many offsets turns to bits
	minDense   = 1024 // a page with fewer does not hold bits
)

// baseOf returns the first ID of id's block.
func baseOf(id uint64) uint64 { return id &^ maxOffset }

// A form is a way to hold the members of a page. Each has a file of its own.
type form uint8

const (
	asOffsets form = iota // data has the members, in order
	asRuns                // data has the first and the last of each run of members
	asBits                // bits has one bit for each offset
)

// smallestForm returns the form in which count members, in so many runs, take
// the least room. The saved format depends on it.
func smallestForm(count, runs int) form {
	switch {
	case 2*runs < min(count, maxData):
		return asRuns
	case count <= maxData:
		return asOffsets
	}
	return asBits
}

// A page holds the members of one block, as offsets from base.
type page struct {
	base  uint64
	data  []uint16
	bits  *bitset.BitSet
	count int32
	form  form
}

func (p *page) contains(off uint16) bool {
	switch p.form {
	case asOffsets:
		return hasOffset(p.data, off)
	case asRuns:
		return runsHave(p.data, off)
	}
	return p.bits.Test(uint(off))
}

func (p *page) add(off uint16) (isNew bool) {
	switch {
	case p.form == asBits:
		isNew = !p.bits.Test(uint(off))
		p.bits.Set(uint(off))
	case p.form == asRuns:
		if isNew = addToRuns(&p.data, off); isNew {
			p.count++
			p.fit()
		}
		return isNew
	case p.count%maxShifted == 0 && !p.contains(off):
		p.reform(asBits)
		return p.add(off)
	default:
		isNew = insertOffset(&p.data, off)
	}
	p.count += int32(one(isNew))
	return isNew
}

func (p *page) remove(off uint16) (removed bool) {
	if !p.contains(off) {
		return false
	}
	switch p.form {
	case asOffsets:
		i := locate(p.data, off)
		p.data = deleteAt(p.data, i, i+1)
	case asRuns:
		p.data = removeFromRuns(p.data, off)
	case asBits:
		p.bits.Clear(uint(off))
	}
	p.count--
	p.fit()
	return true
}

// fit changes a form that single edits have made wasteful.
func (p *page) fit() {
	if p.form == asBits && p.count < minDense || p.form == asRuns && len(p.data) > min(int(p.count)*3/2, maxData) {
		p.reform(asOffsets)
	}
}

// reform gives p its smallest form, except that it takes instead in place of
// offsets.
func (p *page) reform(instead form) {
	w := newBuilder()
	defer w.release()
	f := p.smallestForm()
	if f == asOffsets {
		f = instead
	}
	q := *p
	w.convert(&q, f)
	p.assign(&q)
}

func (p *page) smallestForm() form {
	runs := len(p.data) / 2
	switch p.form {
	case asOffsets:
		runs, _ = scanOffsets(p.data)
	case asBits:
		runs = countBitRuns(p.words(), maxRuns)
	}
	return smallestForm(int(p.count), runs)
}

// assign makes p a copy of q, in the memory that p has if that will do.
func (p *page) assign(q *page) {
	switch {
	case q.form == asBits && q.bits != p.bits:
		p.data, p.bits = nil, bitset.From(slices.Clone(q.bits.Words()))
	case q.form == asBits:
	case len(q.data) > cap(p.data):
		p.data, p.bits = slices.Clone(q.data), nil
	default:
		p.data, p.bits = trim(append(p.data[:0], q.data...)), nil
	}
	p.base, p.count, p.form = q.base, q.count, q.form
}

// rank returns the number of members that are at most off.
func (p *page) rank(off uint16) int {
	switch p.form {
	case asOffsets:
		return countUpTo(p.data, off)
	case asRuns:
		return overlapGo(p.data, []uint16{0, off})
	}
	return int(p.bits.Rank(uint(off)))
}

// nth returns the member that has i before it.
func (p *page) nth(i int) uint16 {
	switch p.form {
	case asOffsets:
		return p.data[i]
	case asRuns:
		return nthOfRuns(p.data, i)
	}
	return uint16(p.bits.Select(uint(i)))
}

func (p *page) last() uint16 {
	if p.form != asBits {
		return p.data[len(p.data)-1]
	}
	off, _ := p.bits.PreviousSet(maxOffset) // a page is never empty
	return uint16(off)
}

// spans is a quick test that fails only if p has no member from first to last.
func (p *page) spans(first, last uint16) bool {
	return p.form == asBits || p.data[0] <= last && first <= p.data[len(p.data)-1]
}

// slack is the room at the end of a buffer of offsets that vector code, and
// code that works a word at a time, may write over.
const slack = 128

// list returns, in buf, the members that are at least from. If it leaves some
// out, it returns no fewer than len(buf) - slack.
func (p *page) list(buf []uint16, from uint16) []uint16 {
	room := len(buf) - slack
	switch p.form {
	case asOffsets:
		rest := p.data
		if from > 0 {
			rest = rest[locate(rest, from):]
		}
		return buf[:copy(buf, rest)]
	case asRuns:
		rest := p.data
		if from > 0 {
			rest = runsFrom(rest, from)
		}
		if len(rest) == 0 {
			return nil
		}
		return buf[:listRuns(buf, room, rest, max(from, rest[0]))]
	}
	words := p.words()[from/64:]
	below := onesBelow(words[0], from%64)
	return buf[below:listBits(buf, room+below, words, from&^63)]
}

// addTo sets the bit of each member in words.
func (p *page) addTo(words *[blockWords]uint64) {
	switch p.form {
	case asOffsets:
		setOffsets(words, p.data)
	case asRuns:
		setRuns(words, p.data)
	case asBits:
		combineWords(words, words, p.words(), or)
	}
}

// sift copies to dst those of the sorted offsets whose presence in p is as
// wanted, and returns their number. dst must be longer by slack.
func (p *page) sift(dst, offsets []uint16, want bool) (n int) {
	switch {
	case p.form == asBits:
		return siftByBits(dst, offsets, p.words(), want)
	case len(offsets) <= len(p.data)/lopsided:
		for _, off := range offsets {
			dst[n] = off
			n += one(p.contains(off) == want)
		}
		return n
	case p.form == asRuns:
		return siftByRuns(dst, offsets, p.data, want)
	case want:
		return intersectOffsets(dst, offsets, p.data)
	}
	return siftByOffsets(dst, offsets, p.data, false)
}
