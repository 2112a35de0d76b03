package bloom

import (
	"cmp"
	"io"
	"maps"
	"math"
	"slices"

	"github.com/sysalgo/sysalgo/internal/frame"
)

var deletableFormat = frame.Format{Name: "bloom", Magic: "SABD", Version: 1}

func (d *Deletable) codec() frame.Codec {
	return frame.Codec{Format: deletableFormat, Encode: d.encode, Decode: d.decode}
}

func (d *Deletable) encode(out *frame.Writer) {
	if d.capacity == 0 {
		out.Fail(frame.ErrZero)
		return
	}
	out.Grow(len(d.table.data) + 24*len(d.overflow) + 40)
	out.Uint64s([]uint64{d.capacity, math.Float64bits(d.rate), d.table.buckets, d.table.width, uint64(len(d.overflow))})
	out.Bytes(d.table.data)
	for _, e := range slices.SortedFunc(maps.Keys(d.overflow), compareEntries) {
		out.Uint64s([]uint64{e.a, e.fingerprint, uint64(d.overflow[e])})
	}
}

func compareEntries(x, y entry) int {
	return cmp.Or(cmp.Compare(x.a, y.a), cmp.Compare(x.fingerprint, y.fingerprint))
}

func (d *Deletable) decode(in *frame.Reader) (keep func()) {
	var head [5]uint64
	in.Uint64s(head[:])
	n, p, buckets, width, overflows := head[0], math.Float64frombits(head[1]), head[2], head[3], head[4]
	if width < minWidth || width > maxWidth || !cuckooFits(buckets, width) || n == 0 || n > bucketSlots*buckets ||
		checkRate(p, minDeletableRate) != nil || cuckooRate(n, buckets, width) > p {
		in.Corruptf("no filter has %d buckets of %d-bit slots for %d keys at error rate %v", buckets, width, n, p)
	}
	data := readArray(in, cuckooBytes(buckets, width), in.Bytes)
	if in.Err() != nil {
		return nil
	}
	read := Deletable{table: newCuckooTable(data, buckets, width), capacity: n, rate: p}
	read.len = read.table.count()
	for last := (entry{}); uint64(len(read.overflow)) < overflows && read.len <= n && in.Err() == nil; {
		var row [3]uint64
		in.Uint64s(row[:])
		e, copies := read.table.entryAt(row[1], row[0]), row[2]
		if e.a > e.b || e.b >= buckets || e.fingerprint == 0 || e.fingerprint > read.table.maxFingerprint ||
			copies == 0 || copies > n || compareEntries(last, e) >= 0 {
			in.Corruptf("the overflow has the entry %v", row)
		}
		read.countOverflow(e, int64(copies))
		read.len, last = read.len+copies, e
	}
	if read.len > n {
		in.Corruptf("it holds more than its %d keys", n)
	}
	return func() { *d = read }
}

// WriteTo saves the filter to w.
func (d *Deletable) WriteTo(w io.Writer) (int64, error) { return d.codec().WriteTo(w) }

// ReadFrom replaces the contents of d with what [Deletable.WriteTo] saved, and reads
// nothing past its end. After an error, such as [ErrCorrupt], d is as it was.
func (d *Deletable) ReadFrom(r io.Reader) (int64, error) { return d.codec().ReadFrom(r) }

// MarshalBinary returns the bytes that [Deletable.WriteTo] writes.
func (d *Deletable) MarshalBinary() ([]byte, error) { return d.codec().MarshalBinary() }

// UnmarshalBinary is like [Deletable.ReadFrom], but data must hold nothing else.
func (d *Deletable) UnmarshalBinary(data []byte) error { return d.codec().UnmarshalBinary(data) }

// MarshalJSON returns the bytes that [Deletable.WriteTo] writes, as a base64 string.
func (d Deletable) MarshalJSON() ([]byte, error) { return d.codec().MarshalJSON() }

// UnmarshalJSON reverses [Deletable.MarshalJSON]. For null and {} it does nothing.
func (d *Deletable) UnmarshalJSON(text []byte) error { return d.codec().UnmarshalJSON(text) }
