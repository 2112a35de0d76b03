package bloom

import (
	"encoding/binary"
	"math/bits"
)

// A cuckooTable is an array of buckets. A bucket is four slots, and a slot holds
// a key's fingerprint, or 0 if it is free. Slots are packed without padding,
// from the lowest bit of the first byte:
//
//	bucket 0                          bucket 1
//	| slot | slot | slot | slot |     | slot | slot | ...
//	 <---->
//	 width bits
//
// A fingerprint may lie in either of two buckets. Each follows from the other and
// the fingerprint, so it can be moved to make room when its key is long gone.
type cuckooTable struct {
	data           []byte // padded, so that eight bytes can be loaded at any slot
	buckets        uint64
	width          uint64
	maxFingerprint uint64

	// When a bucket fits in a word, these have the top bit of each of its slots,
	// and the bottom bit. Otherwise they are 0.
	tops, bottoms uint64
}

const (
	bucketSlots = 4

	minWidth = 8  // shorter fingerprints leave too few ways to pair the buckets
	maxWidth = 57 // what one load reaches from any bit of a byte

	// maxMoves bounds the search for room. A table that is nine tenths full needs a handful.
	maxMoves = 500

	golden = 0x9e3779b97f4a7c15 // 2^64 divided by the golden ratio, which spreads small numbers
)

func cuckooBytes(buckets, width uint64) uint64 { return (buckets*bucketSlots*width+7)/8 + 7 }

func newCuckooTable(data []byte, buckets, width uint64) cuckooTable {
	t := cuckooTable{data: data, buckets: buckets, width: width, maxFingerprint: 1<<width - 1}
	if bucketSlots*width <= 64 {
		t.bottoms = 1 | 1<<width | 1<<(2*width) | 1<<(3*width)
		t.tops = t.bottoms << (width - 1)
	}
	return t
}

// An entry stands for a key: its fingerprint, and its two buckets in either order.
type entry struct{ fingerprint, a, b uint64 }

// sorted returns the same entry for both orders of the buckets.
func (e entry) sorted() entry { return entry{e.fingerprint, min(e.a, e.b), max(e.a, e.b)} }

// place returns a key's fingerprint, which is never 0, and its first bucket.
func (t *cuckooTable) place(h1, h2 uint64) (fingerprint, bucket uint64) {
	bucket, _ = bits.Mul64(h1, t.buckets)
	fingerprint, _ = bits.Mul64(h2, t.maxFingerprint)
	return fingerprint + 1, bucket
}

// entryAt finds a fingerprint's other bucket. The two add up to a hash of the
// fingerprint, which unlike the usual XOR works for any number of buckets.
func (t *cuckooTable) entryAt(fingerprint, bucket uint64) entry {
	mixed := fingerprint * golden
	sum, _ := bits.Mul64((mixed^mixed>>32)*golden, t.buckets)
	other, borrow := bits.Sub64(sum, bucket, 0)
	return entry{fingerprint, bucket, other + t.buckets&-borrow}
}

// start returns the position of a bucket's first slot. Positions count bits.
func (t *cuckooTable) start(bucket uint64) uint64 { return bucket * bucketSlots * t.width }

// load returns the slot at a position in its low bits, and what follows it above them.
func (t *cuckooTable) load(at uint64) uint64 {
	return binary.LittleEndian.Uint64(t.data[at/8:at/8+8:at/8+8]) >> (at % 8)
}

func (t *cuckooTable) slot(at uint64) uint64 { return t.load(at) & t.maxFingerprint }

// flip XORs change into a slot.
func (t *cuckooTable) flip(at, change uint64) {
	word := t.data[at/8 : at/8+8 : at/8+8]
	binary.LittleEndian.PutUint64(word, binary.LittleEndian.Uint64(word)^change<<(at%8))
}

// holds reports whether either of an entry's buckets has its fingerprint.
func (t *cuckooTable) holds(e entry) bool {
	a, b := t.start(e.a), t.start(e.b)
	if t.tops == 0 {
		_, found := t.findWide(e.fingerprint, a, b)
		return found
	}
	return t.equal(t.load(a), e.fingerprint)|t.equal(t.load(b), e.fingerprint) != 0
}

// toggle looks in an entry's buckets for a slot that holds old, which is 0 or the
// fingerprint, and stores the other of those. If both buckets have one, it picks
// the one that seems to have more, so new keys go to the emptier bucket.
func (t *cuckooTable) toggle(e entry, old uint64) (found bool) {
	var at uint64
	if a, b := t.start(e.a), t.start(e.b); t.tops == 0 {
		at, found = t.findWide(old, a, b)
	} else {
		inA, inB := t.equal(t.load(a), old), t.equal(t.load(b), old)
		_, less := bits.Sub64(inA, inB, 0) // a branch here could not be predicted
		top := a + (b-a)&-less + uint64(bits.TrailingZeros64(inA+(inB-inA)&-less))
		at, found = top+1-t.width, inA|inB != 0
	}
	if found {
		t.flip(at, e.fingerprint)
	}
	return found
}

// equal compares the four slots in a word with value at once, and sets the top bit
// of each that is equal. In the others, some bit differs and carries into the top.
func (t *cuckooTable) equal(word, value uint64) uint64 {
	diff, rest := word^value*t.bottoms, t.tops-t.bottoms
	return t.tops &^ (diff&rest + rest | diff)
}

// findWide returns the position of a slot that holds value, in the buckets at the
// positions a and b. It is for buckets that do not fit in a word.
func (t *cuckooTable) findWide(value, a, b uint64) (at uint64, found bool) {
	for offset := uint64(0); offset < bucketSlots*t.width; offset += t.width {
		for _, at := range [...]uint64{a + offset, b + offset} {
			if t.slot(at) == value {
				return at, true
			}
		}
	}
	return 0, false
}

// displace stores an entry whose buckets are full. It takes a random slot, moves
// that slot's fingerprint to its other bucket, and so on until one finds a free
// slot. If none does, it returns the entry that is left over.
func (t *cuckooTable) displace(e entry) (left entry, stored bool) {
	random := e.fingerprint ^ e.a
	for range maxMoves {
		random = random*golden + 1
		at := t.start(e.b) + random>>62*t.width
		evicted := t.slot(at)
		t.flip(at, evicted^e.fingerprint)
		if e = t.entryAt(evicted, e.b); t.toggle(e, 0) {
			return entry{}, true
		}
	}
	return e, false
}

// count returns the number of slots in use.
func (t *cuckooTable) count() (n uint64) {
	for at := uint64(0); at < t.start(t.buckets); at += t.width {
		n += min(t.slot(at), 1)
	}
	return n
}
