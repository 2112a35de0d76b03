package sorted

// An Op is a set operation, written as the elements that it keeps. Its bit
// number inLeft + 2*inRight says whether it keeps an element.
type Op uint8

// The three places where an element can be, and the four operations.
const (
	LeftOnly Op = 2 << iota
	RightOnly
	Both

	And    = Both
	Or     = LeftOnly | RightOnly | Both
	Xor    = LeftOnly | RightOnly
	AndNot = LeftOnly
)

// Keeps reports whether o keeps the elements of that kind.
func (o Op) Keeps(which Op) bool { return o&which != 0 }

// SearchRatio is how many times larger than another a set must be before it is
// quicker to search it for each of the other's IDs than to walk both.
const SearchRatio = 16

// Merge applies o to the sorted a and b. The result is a prefix of buf, which
// must be longer than it.
func Merge[E Element](buf, a, b []E, o Op) []E {
	var i, j, n uint
	if len(a) < len(b) && o != AndNot {
		a, b = b, a
	}
	if len(b) < len(a)/SearchRatio {
		i, j, n = mergeBySearch(buf, a, b, o)
	} else {
		i, j, n = mergeByScan(buf, a, b, o)
	}
	buf = buf[:n]
	if o.Keeps(LeftOnly) {
		buf = append(buf, a[i:]...)
	}
	if o.Keeps(RightOnly) {
		buf = append(buf, b[j:]...)
	}
	return buf
}

// mergeByScan merges until a or b is used up. It returns how much of a, b and
// buf it has used.
func mergeByScan[E Element](buf, a, b []E, o Op) (i, j, n uint) {
	for i < uint(len(a)) && j < uint(len(b)) {
		x, y := uint64(a[i]), uint64(b[j])
		inA, inB := uint(One(x <= y)), uint(One(y <= x))
		buf[n] = E(min(x, y))
		n += uint(o) >> ((inA + 2*inB) & 3) & 1
		i += inA
		j += inB
	}
	return i, j, n
}

// mergeBySearch is mergeByScan for a short b. It searches a for each element of b.
func mergeBySearch[E Element](buf, a, b []E, o Op) (i, j, n uint) {
	for ; i < uint(len(a)) && j < uint(len(b)); j++ {
		skipped := a[i:][:CountBelow(a[i:], b[j])]
		if i += uint(len(skipped)); o.Keeps(LeftOnly) {
			n += uint(copy(buf[n:], skipped))
		}
		inA := uint(One(i < uint(len(a)) && a[i] == b[j]))
		buf[n] = b[j]
		n += uint(o) >> (inA + 2) & 1
		i += inA
	}
	return i, j, n
}

// CountCommon returns the number of IDs in both of the sorted a and b.
func CountCommon(a, b []uint64) (n int) {
	for i, j := 0, 0; i < len(a) && j < len(b); {
		x, y := a[i], b[j]
		n, i, j = n+One(x == y), i+One(x <= y), j+One(y <= x)
	}
	return n
}
