package bitmap

import (
	"math/bits"
	"slices"
)

// Runs are held as pairs: the first offset of each, and then its last. No run
// touches the next. So the whole slice is sorted, and one search serves for it.

// maxRuns take as much room as bits.
const maxRuns = maxData / 2

func runsPage(base uint64, runs []uint16) page {
	count, _ := scanRuns(runs)
	return page{base: base, data: runs, count: int32(count), form: asRuns}
}

// scanRunsGo returns the number of members of runs, and whether they are in
// order with none touching the next.
func scanRunsGo(runs []uint16) (count int, sorted bool) {
	prev, faults := -2, 0
	for i := 1; i < len(runs); i += 2 {
		first, last := int(runs[i-1]), int(runs[i])
		count += last - first + 1
		faults |= (first - prev - 2) | (last - first)
		prev = last
	}
	return count, faults >= 0
}

func runsHave(runs []uint16, off uint16) bool {
	i := floor(runs, off)
	return one(runs[i&^1] <= off)&one(off <= runs[i|1]) != 0
}

// runsFrom drops the runs that end below off.
func runsFrom(runs []uint16, off uint16) []uint16 { return runs[countBelow(runs, off)&^1:] }

// runsNear drops the runs that lie wholly before or after others.
func runsNear(runs, others []uint16) []uint16 {
	if len(runs) <= lineOffsets || len(others) == 0 { // too few to repay a search
		return runs
	}
	runs = runsFrom(runs, others[0])
	return runs[:(countUpTo(runs, others[len(others)-1])+1)&^1]
}

func addToRuns(p *[]uint16, off uint16) (isNew bool) {
	runs := *p
	i := len(runs)
	if off <= runs[i-1] { // IDs often come in order
		if i = countBelow(runs, off); i&1 == 1 || runs[i] == off {
			return false
		}
	}
	follows, precedes := i > 0 && runs[i-1] == off-1, i < len(runs) && runs[i] == off+1
	switch {
	case follows && precedes:
		*p = deleteAt(runs, i-1, i+1)
	case follows:
		runs[i-1] = off
	case precedes:
		runs[i] = off
	default:
		*p = insertPair(runs, i, off, off)
	}
	return true
}

// removeFromRuns takes out off, which is a member.
func removeFromRuns(runs []uint16, off uint16) []uint16 {
	i := floor(runs, off) &^ 1
	switch first, last := runs[i], runs[i+1]; {
	case first == last:
		return deleteAt(runs, i, i+2)
	case off == first:
		runs[i]++
	case off == last:
		runs[i+1]--
	default:
		return insertPair(runs, i+1, off-1, off+1)
	}
	return runs
}

func insertPair(runs []uint16, i int, a, b uint16) []uint16 {
	if len(runs)+2 > cap(runs) {
		runs = withRoom(runs, len(runs)/4+2)
	}
	return slices.Insert(runs, i, a, b)
}

// nthOfRuns returns the member that has i before it.
func nthOfRuns(runs []uint16, i int) uint16 {
	for i > int(runs[1]-runs[0]) {
		i, runs = i-int(runs[1]-runs[0])-1, runs[2:]
	}
	return runs[0] + uint16(i)
}

// runsOf returns, in buf, the runs of the sorted s, which is not empty and lies
// in one block. It returns nil if they are more than maxRuns.
func runsOf[E element](buf *buffer, s []E) []uint16 {
	n, prev := uint(0), s[0]
	buf[0] = uint16(prev)
	for _, x := range s[1:] {
		if n >= maxData {
			return nil
		}
		buf[n+1], buf[n+2] = uint16(prev), uint16(x)
		n += 2 * uint(one(x-prev != 1))
		prev = x
	}
	if n >= maxData {
		return nil
	}
	buf[n+1] = uint16(prev)
	return buf[:n+2]
}

// listRunsGo writes to dst the members of runs, starting at from, which is in
// the first run. It returns their number, and stops once that reaches room.
func listRunsGo(dst []uint16, room int, runs []uint16, from uint16) (n int) {
	for i := 1; i < len(runs) && n < room; i += 2 {
		first := max(from, runs[i-1])
		out := dst[n:min(n+int(runs[i]-first)+1, room)]
		for j := range out {
			out[j] = first + uint16(j)
		}
		n += len(out)
	}
	return n
}

// setRunsGo sets the bit of each member of runs.
func setRunsGo(words *[blockWords]uint64, runs []uint16) {
	for r := 1; r < len(runs); r += 2 {
		i, j, head, tail := runMasks(runs[r-1], runs[r])
		if i == j {
			words[i] |= head & tail
			continue
		}
		words[i] |= head
		words[j] |= tail
		for i++; i < j; i++ {
			words[i] = ^uint64(0)
		}
	}
}

// runMasks returns the first and last words of a run, and its bits in each.
func runMasks(first, last uint16) (i, j uint16, head, tail uint64) {
	return first / 64, last / 64, ^uint64(0) << (first % 64), ^uint64(0) >> (63 - last%64)
}

// countInRuns returns how many set bits of words lie in runs.
func countInRuns(words *[blockWords]uint64, runs []uint16) (n int) {
	for r := 1; r < len(runs); r += 2 {
		i, j, head, tail := runMasks(runs[r-1], runs[r])
		for ; i < j; i++ {
			n += bits.OnesCount64(words[i] & head)
			head = ^uint64(0)
		}
		n += bits.OnesCount64(words[j] & head & tail)
	}
	return n
}
