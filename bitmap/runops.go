package bitmap

// combineRuns applies op to the runs a and b. The result is a prefix of buf,
// which must be longer than a and b together.
func combineRuns(buf, a, b []uint16, op op) []uint16 {
	switch op {
	case and:
		return intersectRuns(buf, a, b)
	case or:
		return uniteRuns(buf, a, b)
	}
	// Sweep over the edges of both. After i of a's edges, a is in a run if i is odd.
	edge := func(runs []uint16, i int) int {
		if i == len(runs) {
			return blockSize + 1
		}
		return int(runs[i]) + i&1
	}
	n := 0
	for i, j := 0, 0; i < len(a) || j < len(b); {
		x, y := edge(a, i), edge(b, j)
		i, j = i+one(x <= y), j+one(y <= x)
		buf[n] = uint16(min(x, y) - n&1)
		n += (int(op)>>(i&1+2*(j&1)) ^ n) & 1
	}
	return buf[:n]
}

func intersectRuns(buf, a, b []uint16) []uint16 {
	n := 0
	for i, j := 1, 1; i < len(a) && j < len(b); {
		x, y := uint32(a[i]), uint32(b[j])
		first, last := max(uint32(a[i-1]), uint32(b[j-1])), min(x, y)
		buf[n], buf[n+1] = uint16(first), uint16(last)
		n += 2 * one(first <= last)
		i, j = i+2*one(x <= y), j+2*one(y <= x)
	}
	return buf[:n]
}

// uniteRuns needs runs in both a and b.
func uniteRuns(buf, a, b []uint16) []uint16 {
	n, last := 0, -2 // the last offset so far
	for len(a) > 0 && len(b) > 0 {
		if b[0] < a[0] {
			a, b = b, a
		}
		// Take a's runs until it is b's turn.
		for turn := b[0]; len(a) > 1 && a[0] <= turn; a = a[2:] {
			if int(a[0]) > last+1 {
				buf[n] = a[0]
				n += 2
			}
			last = max(last, int(a[1]))
			buf[n-1] = uint16(last)
		}
	}
	for ; len(b) > 1 && int(b[0]) <= last+1; b = b[2:] {
		buf[n-1] = uint16(max(last, int(b[1])))
	}
	return append(buf[:n], b...)
}

// overlapGo returns the number of offsets that are in the runs of both a and b.
func overlapGo(a, b []uint16) (n int) {
	for i, j := 1, 1; i < len(a) && j < len(b); {
		x, y := int(a[i]), int(b[j])
		n += max(min(x, y)-max(int(a[i-1]), int(b[j-1]))+1, 0)
		i, j = i+2*one(x <= y), j+2*one(y <= x)
	}
	return n
}

// siftByRuns is [page.sift] for runs.
func siftByRuns(dst, offsets, runs []uint16, want bool) (n int) {
	leap := len(runs) <= len(offsets)/lopsided
	for r := 1; r < len(runs) && len(offsets) > 0; r += 2 {
		first, last := runs[r-1], runs[r]
		if last < offsets[0] {
			continue
		}
		i := 0
		if leap {
			i = countBelow(offsets, first)
			j := i + countUpTo(offsets[i:], last)
			if want {
				n += copy(dst[n:], offsets[i:j])
			} else {
				n += copy(dst[n:], offsets[:i])
			}
			i = j
		}
		for ; i < len(offsets) && offsets[i] <= last; i++ {
			dst[n] = offsets[i]
			n += one((offsets[i] >= first) == want)
		}
		offsets = offsets[i:]
	}
	if !want {
		n += copy(dst[n:], offsets)
	}
	return n
}
