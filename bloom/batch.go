package bloom

import (
	"slices"

	"github.com/sysalgo/sysalgo/bloom/internal/line"
	"github.com/sysalgo/sysalgo/internal/murmur"
)

// A batch is taken one stride of probes at a time. The first pass hashes the
// keys and asks for their lines, and by the second pass most have arrived.
const (
	stride = 256
	burst  = 8 // lines asked for at once; more would stall the hashing
)

// AddBatch adds the keys in order, and appends to dst whether each was new. The
// answers are those that [Filter.Add] would give. On a filter larger than the
// processor's cache it is much faster, because the cache misses overlap. It
// allocates only if dst must grow.
func (f *Filter) AddBatch(dst []bool, keys [][]byte) []bool {
	if len(keys) > 0 {
		f.mustHaveBits()
	}
	return f.batch(opAdd, dst, keys)
}

// ContainsBatch appends to dst what [Filter.Contains] reports for each key. It
// overlaps cache misses as [Filter.AddBatch] does.
func (f *Filter) ContainsBatch(dst []bool, keys [][]byte) []bool {
	return f.batch(opContains, dst, keys)
}

// AddBatch is like [Filter.AddBatch]. Each key is added in one step, but the
// batch is not.
func (s *SyncFilter) AddBatch(dst []bool, keys [][]byte) []bool {
	f := s.load()
	dst = slices.Grow(dst, len(keys))
	for len(keys) > 0 {
		// The lookup brings the lines in, so that no lock is held during a miss.
		n := min(len(keys), stride)
		dst = f.batch(opContainsShared, dst, keys[:n])
		answers := dst[len(dst)-n:]
		for i, found := range answers {
			answers[i] = false
			if !found {
				answers[i] = s.addLocked(f, hashOf(keys[i]))
			}
		}
		keys = keys[n:]
	}
	return dst
}

// ContainsBatch is like [Filter.ContainsBatch].
func (s *SyncFilter) ContainsBatch(dst []bool, keys [][]byte) []bool {
	return s.load().batch(opContainsShared, dst, keys)
}

// An operation is what a batch does with each probe. A function value in its
// place would send the buffers to the heap.
type operation int

const (
	opAdd operation = iota
	opContains
	opContainsShared
)

func (f *Filter) batch(op operation, dst []bool, keys [][]byte) []bool {
	if f.isZero() {
		return append(dst, make([]bool, len(keys))...)
	}
	var buf [stride]line.Probe
	var results [stride]bool
	dst = slices.Grow(dst, len(keys))
	for len(keys) > 0 {
		n := min(len(keys), stride/int(f.shape.Probes))
		probes := f.locate(&buf, keys[:n])
		switch op {
		case opAdd:
			for i, p := range probes {
				results[i] = line.Set(p.Line, p.Bits)
			}
		case opContains:
			for i, p := range probes {
				results[i] = line.Has(p.Line, p.Bits)
			}
		case opContainsShared:
			for i, p := range probes {
				results[i] = line.HasShared(p.Line, p.Bits)
			}
		}
		dst = f.appendAnswers(dst, results[:len(probes)], op == opAdd)
		keys = keys[n:]
	}
	return dst
}

// locate returns the probes of the keys in order, and starts to fetch their lines.
func (f *Filter) locate(buf *[stride]line.Probe, keys [][]byte) []line.Probe {
	n, asked := 0, 0
	for _, key := range keys {
		h1, h2 := murmur.Sum(key)
		if f.shape.Probes == 1 {
			buf[n] = line.Probe{Line: f.line(f.shape.OnlyLine(h1)), Bits: h2}
			n++
		} else {
			p := f.shape.First(h1, h2)
			for range f.shape.Probes {
				buf[n] = line.Probe{Line: f.line(p.Line), Bits: p.Bits}
				n++
				p = f.shape.Next(p)
			}
		}
		if n-asked >= burst {
			line.Prefetch(buf[asked:n])
			asked = n
		}
	}
	return buf[:n]
}

// appendAnswers turns one result for each probe into one for each key. A key's
// answer is decisive if that of any of its probes is.
func (f *Filter) appendAnswers(dst, results []bool, decisive bool) []bool {
	if f.shape.Probes == 1 {
		return append(dst, results...)
	}
	for ; len(results) > 0; results = results[f.shape.Probes:] {
		decided := false
		for _, r := range results[:f.shape.Probes] {
			if r == decisive { // no early exit, which would be a branch to mispredict
				decided = true
			}
		}
		dst = append(dst, decided == decisive)
	}
	return dst
}
