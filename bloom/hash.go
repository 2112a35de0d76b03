package bloom

import (
	"github.com/sysalgo/sysalgo/bloom/internal/line"
	"github.com/sysalgo/sysalgo/internal/murmur"
)

// A hash stands for a key in a filter of any shape, so a key is hashed once
// however many filters are asked.
type hash struct{ h1, h2 uint64 }

func hashOf(key []byte) hash {
	h1, h2 := murmur.Sum(key)
	return hash{h1, h2}
}

// containsShared looks for a key while other goroutines may be adding. Its
// atomic loads would slow a plain Filter on some processors.
func (f *Filter) containsShared(h hash) bool {
	if f.shape.Probes == 1 {
		return line.HasShared(f.line(f.shape.OnlyLine(h.h1)), h.h2)
	}
	if f.isZero() {
		return false
	}
	p := f.shape.First(h.h1, h.h2)
	for range f.shape.Probes - 1 {
		if !line.HasShared(f.line(p.Line), p.Bits) {
			return false
		}
		p = f.shape.Next(p)
	}
	return line.HasShared(f.line(p.Line), p.Bits)
}

// addShared adds a key while other goroutines may be using the filter.
func (f *Filter) addShared(h hash) (isNew bool) {
	p := f.shape.First(h.h1, h.h2)
	for range f.shape.Probes {
		if l := f.line(p.Line); !line.HasShared(l, p.Bits) {
			line.SetShared(l, p.Bits)
			isNew = true
		}
		p = f.shape.Next(p)
	}
	return isNew
}
