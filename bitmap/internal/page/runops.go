package page

import "github.com/sysalgo/sysalgo/bitmap/internal/sorted"

// combineRuns applies op to the runs a and b, which are at most MaxRuns together.
// If runs of a or of b touch, those of the result may too.
func (s *Scratch) combineRuns(a, b []uint16, op sorted.Op) []uint16 {
	switch {
	case op == sorted.Or, op == sorted.Xor && overlap(a, b) == 0:
		return uniteRuns(s.data[:], a, b)
	case op == sorted.AndNot:
		b = gapsOf(s.gaps[:], b)
	case op == sorted.Xor: // the union, less the intersection
		a, b = uniteRuns(s.sum[:], a, b), gapsOf(s.gaps[:], intersectRuns(s.data[:], a, b))
		b = b[:min(len(b), len(s.data)-len(a))] // only damaged runs can give so many
	}
	return intersectRuns(s.data[:], a, b)
}

// gapsOf returns, in buf, the runs of the offsets that are not in runs.
func gapsOf(buf, runs []uint16) []uint16 {
	n, next := 0, 0 // next is the offset after the last run so far
	for i := 1; i < len(runs); i += 2 {
		first := int(runs[i-1])
		buf[n], buf[n+1] = uint16(next), uint16(first-next-1)
		n, next = n+2*sorted.One(first > next), first+int(runs[i])+1
	}
	buf[n], buf[n+1] = uint16(next), uint16(MaxOffset-next)
	return buf[:n+2*sorted.One(next < BlockSize)]
}

func intersectRuns(buf, a, b []uint16) []uint16 {
	n := 0
	for i, j := 1, 1; i < len(a) && j < len(b); {
		p, q := uint32(a[i-1]), uint32(b[j-1])
		x, y := p+uint32(a[i]), q+uint32(b[j])
		first, last := max(p, q), min(x, y)
		buf[n], buf[n+1] = uint16(first), uint16(last-first)
		n += 2 * sorted.One(first <= last)
		i, j = i+2*sorted.One(x <= y), j+2*sorted.One(y <= x)
	}
	return buf[:n]
}

// uniteRuns needs runs in both a and b.
func uniteRuns(buf, a, b []uint16) []uint16 {
	n, first, last := 0, 0, -2 // the ends of the last run so far
	for len(a) > 0 && len(b) > 0 {
		if b[0] < a[0] {
			a, b = b, a
		}
		// Take a's runs until it is b's turn.
		for turn := b[0]; len(a) > 1 && a[0] <= turn; a = a[2:] {
			start := int(a[0])
			if start > last+1 {
				buf[n], first = a[0], start
				n += 2
			}
			last = max(last, start+int(a[1]))
			buf[n-1] = uint16(last - first)
		}
	}
	for ; len(b) > 1 && int(b[0]) <= last+1; b = b[2:] {
		last = max(last, int(b[0])+int(b[1]))
		buf[n-1] = uint16(last - first)
	}
	return append(buf[:n], b...)
}

// overlap returns the number of offsets that are in the runs of both a and b.
func overlap(a, b []uint16) (n int) {
	if hasAVX2 && len(a) > 0 && len(b) > 0 {
		return overlapAVX2(a, b)
	}
	for i, j := 1, 1; i < len(a) && j < len(b); {
		p, q := int(a[i-1]), int(b[j-1])
		x, y := p+int(a[i]), q+int(b[j])
		n += max(min(x, y)-max(p, q)+1, 0)
		i, j = i+2*sorted.One(x <= y), j+2*sorted.One(y <= x)
	}
	return n
}

// filterByRuns is [Page.filter] for runs.
func filterByRuns(dst, offsets, runs []uint16, want bool) (n int) {
	search := len(runs) <= len(offsets)/sorted.SearchRatio
	for r := 1; r < len(runs) && len(offsets) > 0; r += 2 {
		first, last := runs[r-1], runs[r-1]+runs[r]
		if last < offsets[0] {
			continue
		}
		i := 0
		if search {
			i = sorted.CountBelow(offsets, first)
			j := i + sorted.CountUpTo(offsets[i:], last)
			if want {
				n += copy(dst[n:], offsets[i:j])
			} else {
				n += copy(dst[n:], offsets[:i])
			}
			i = j
		}
		for ; i < len(offsets) && offsets[i] <= last; i++ {
			dst[n] = offsets[i]
			n += sorted.One((offsets[i] >= first) == want)
		}
		offsets = offsets[i:]
	}
	if !want {
		n += copy(dst[n:], offsets)
	}
	return n
}
