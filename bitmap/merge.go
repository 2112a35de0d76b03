package bitmap

// An op is a set operation, written as the elements that it keeps. Its bit
// number inLeft + 2*inRight says whether it keeps an element.
type op uint8

const (
	leftOnly op = 2 << iota
	rightOnly
	both

	and    = both
	or     = leftOnly | rightOnly | both
	xor    = leftOnly | rightOnly
	andNot = leftOnly
)

func (o op) keeps(which op) bool { return o&which != 0 }

// lopsided is how many times larger than another a set must be before it is
// quicker to search it for each of the other's IDs than to walk both.
const lopsided = 16

// merge applies o to the sorted a and b. The result is a prefix of buf, which
// must be longer than it.
func merge[E element](buf, a, b []E, o op) []E {
	var i, j, n uint
	if len(a) < len(b) && o != andNot {
		a, b = b, a
	}
	if len(b) < len(a)/lopsided {
		i, j, n = mergeLeaps(buf, a, b, o)
	} else {
		i, j, n = mergeSteps(buf, a, b, o)
	}
	buf = buf[:n]
	if o.keeps(leftOnly) {
		buf = append(buf, a[i:]...)
	}
	if o.keeps(rightOnly) {
		buf = append(buf, b[j:]...)
	}
	return buf
}

// mergeSteps merges until a or b is used up. It returns how much of a, b and
// buf it has used.
func mergeSteps[E element](buf, a, b []E, o op) (i, j, n uint) {
	for i < uint(len(a)) && j < uint(len(b)) {
		x, y := uint64(a[i]), uint64(b[j])
		inA, inB := uint(one(x <= y)), uint(one(y <= x))
		buf[n] = E(min(x, y))
		n += uint(o) >> ((inA + 2*inB) & 3) & 1
		i += inA
		j += inB
	}
	return i, j, n
}

// mergeLeaps is mergeSteps for a short b.
func mergeLeaps[E element](buf, a, b []E, o op) (i, j, n uint) {
	for ; i < uint(len(a)) && j < uint(len(b)); j++ {
		leap := a[i:][:countBelow(a[i:], b[j])]
		if i += uint(len(leap)); o.keeps(leftOnly) {
			n += uint(copy(buf[n:], leap))
		}
		inA := uint(one(i < uint(len(a)) && a[i] == b[j]))
		buf[n] = b[j]
		n += uint(o) >> (inA + 2) & 1
		i += inA
	}
	return i, j, n
}

// countCommon returns the number of IDs in both of the sorted a and b.
func countCommon(a, b []uint64) (n int) {
	for i, j := 0, 0; i < len(a) && j < len(b); {
		x, y := a[i], b[j]
		n, i, j = n+one(x == y), i+one(x <= y), j+one(y <= x)
	}
	return n
}
