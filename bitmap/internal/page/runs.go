package page

import (
	"math/bits"
	"slices"

	"github.com/sysalgo/sysalgo/bitmap/internal/sorted"
)

// In a slice of runs, the run at the even index i goes from runs[i] to
// runs[i] + runs[i+1], both included.

// MaxRuns take as much room as bits.
const MaxRuns = maxData / 2

func runsPage(base uint64, runs []uint16) (p Page) {
	p.setRuns(base, runs)
	return p
}

// setRuns makes p a page of runs. If they are out of order or touch, they came
// from an unchecked page, and p is left unchecked too.
func (p *Page) setRuns(base uint64, runs []uint16) {
	count, inOrder := scanRuns(runs, 1)
	p.Base, p.unchecked = base, !inOrder
	p.form, p.data, p.bits, p.Count = asRuns, runs, nil, int32(count)
}

// scanRuns returns the number of members of runs, and whether they are in
// order, within the block, and at least gap apart.
func scanRuns(runs []uint16, gap int) (count int, inOrder bool) {
	if hasAVX2 && gap == 1 && len(runs) >= vectorOffsets/2 {
		return scanRunsAVX2(runs)
	}
	least, faults := 0, 0 // least is where the next run may start
	for i := 1; i < len(runs); i += 2 {
		first, n := int(runs[i-1]), int(runs[i])+1
		faults |= first - least
		count, least = count+n, first+n+gap
	}
	return count, faults >= 0 && least <= BlockSize+gap
}

// runAt returns the index of the last run that starts at or below off, or 0 if
// there is none. It is [sorted.Floor] for every second entry.
func runAt(runs []uint16, off uint16) (i int) {
	n := len(runs)
	for n >= 8 {
		q := n >> 3 << 1
		i += q * (sorted.One(runs[i+q] <= off) + sorted.One(runs[i+2*q] <= off) + sorted.One(runs[i+3*q] <= off))
		n -= 3 * q
	}
	for ; n > 2; n -= 2 {
		i += 2 * sorted.One(runs[i+2] <= off)
	}
	return i
}

// runsFrom drops the runs that end below off. There must be at least one run.
func runsFrom(runs []uint16, off uint16) []uint16 {
	i := runAt(runs, off)
	return runs[i+2*sorted.One(runs[i]+runs[i+1] < off):]
}

// runsNear drops most of the runs that lie wholly before first or after last.
func runsNear(runs []uint16, first, last uint16) []uint16 {
	if len(runs) <= lineOffsets { // too few to repay a search
		return runs
	}
	runs = runs[runAt(runs, first):]
	return runs[:runAt(runs, last)+2]
}

func addToRuns(p *[]uint16, off uint16) (isNew bool) {
	runs := *p
	i := len(runs)       // the index of the first run that starts above off
	if off < runs[i-2] { // IDs often come in order
		i = runAt(runs, off)
		i += 2 * sorted.One(runs[i] <= off)
	}
	if i > 0 && off-runs[i-2] <= runs[i-1] {
		return false
	}
	follows, precedes := i > 0 && runs[i-2]+runs[i-1] == off-1, i < len(runs) && runs[i] == off+1
	switch {
	case follows && precedes:
		runs[i-1] += runs[i+1] + 2
		*p = sorted.Delete(runs, i, i+2)
	case follows:
		runs[i-1]++
	case precedes:
		runs[i], runs[i+1] = off, runs[i+1]+1
	default:
		*p = insertRun(runs, i, off, off)
	}
	return true
}

// removeFromRuns takes out off, which is a member.
func removeFromRuns(runs []uint16, off uint16) []uint16 {
	i := runAt(runs, off)
	switch first, last := runs[i], runs[i]+runs[i+1]; {
	case first == last:
		return sorted.Delete(runs, i, i+2)
	case off == first:
		runs[i], runs[i+1] = first+1, runs[i+1]-1
	case off == last:
		runs[i+1]--
	default:
		runs[i+1] = off - 1 - first
		return insertRun(runs, i+2, off+1, last)
	}
	return runs
}

func insertRun(runs []uint16, i int, first, last uint16) []uint16 {
	if len(runs)+2 > cap(runs) {
		runs = sorted.WithRoom(runs, len(runs)/4+2)
	}
	return slices.Insert(runs, i, first, last-first)
}

// selectInRuns returns the member that has i before it.
func selectInRuns(runs []uint16, i int) uint16 {
	for len(runs) > 2 && i > int(runs[1]) {
		i, runs = i-int(runs[1])-1, runs[2:]
	}
	return runs[0] + uint16(i)
}

// runsOf returns, in buf, the runs of the sorted s, which is not empty and lies
// in one block. It returns nil if they are more than MaxRuns.
func runsOf[E sorted.Element](buf *buffer, s []E) []uint16 {
	n, prev := uint(0), s[0]
	buf[0] = uint16(prev)
	for _, x := range s[1:] {
		if n >= maxData {
			return nil
		}
		buf[n+1], buf[n+2] = uint16(prev), uint16(x)
		n += 2 * uint(sorted.One(x-prev != 1))
		prev = x
	}
	if n >= maxData {
		return nil
	}
	buf[n+1] = uint16(prev)
	return fromEnds(buf, buf[:n+2])
}

// fromEnds returns, in buf, the runs whose first and last members are in ends.
func fromEnds(buf *buffer, ends []uint16) []uint16 {
	runs := buf[:len(ends)]
	if hasAVX2 && len(ends) >= vectorOffsets/2 {
		addFirstsAVX2(&runs[0], ends, -1)
		return runs
	}
	for i := 1; i < len(ends); i += 2 {
		runs[i-1], runs[i] = ends[i-1], ends[i]-ends[i-1]
	}
	return runs
}

// appendEnds appends the first and the last member of each run.
func appendEnds(dst []byte, runs []uint16) []byte {
	if hasAVX2 {
		dst = slices.Grow(dst, 2*(len(runs)+vectorOffsets))
		addFirstsAVX2(&numbersIn[uint16](dst[len(dst):cap(dst)])[0], runs, 1)
		return dst[:len(dst)+2*len(runs)]
	}
	for i := 1; i < len(runs); i += 2 {
		dst = le.AppendUint16(le.AppendUint16(dst, runs[i-1]), runs[i-1]+runs[i])
	}
	return dst
}

// listRuns writes to dst the members of runs, starting at from, which is in
// the first run. It returns their number, and stops once that reaches room.
func listRuns(dst []uint16, room int, runs []uint16, from uint16) (n int) {
	if hasAVX2 {
		_ = dst[room+2*vectorOffsets]
		return listRunsAVX2(&dst[0], room, runs, from)
	}
	for i := 1; i < len(runs) && n < room; i += 2 {
		first := max(from, runs[i-1])
		out := dst[n:min(n+int(runs[i-1]+runs[i]-first)+1, room)]
		for j := range out {
			out[j] = first + uint16(j)
		}
		n += len(out)
	}
	return n
}

// setRuns sets the bit of each member of runs.
func setRuns(w *words, runs []uint16) {
	for r := 1; r < len(runs); r += 2 {
		if first, more := uint(runs[r-1]), runs[r]; more < 64 {
			// Write two words, so that no branch asks whether a short run crosses into the second.
			ones := uint64(2)<<more - 1
			w[first/64] |= ones << (first % 64)
			w[(first/64+1)%blockWords] |= ones >> 1 >> (^first % 64)
			continue
		}
		i, j, head, tail := runMasks(runs[r-1], runs[r-1]+runs[r])
		w[i] |= head
		w[j] |= tail
		for i++; i < j; i++ {
			w[i] = ^uint64(0)
		}
	}
}

// runMasks returns the first and last words of a run, and its bits in each.
func runMasks(first, last uint16) (i, j uint16, head, tail uint64) {
	return first / 64, last / 64, ^uint64(0) << (first % 64), ^uint64(0) >> (63 - last%64)
}

// countInRuns returns how many set bits of w lie in runs.
func countInRuns(w *words, runs []uint16) (n int) {
	for r := 1; r < len(runs); r += 2 {
		i, j, head, tail := runMasks(runs[r-1], runs[r-1]+runs[r])
		for ; i < j; i++ {
			n += bits.OnesCount64(w[i] & head)
			head = ^uint64(0)
		}
		n += bits.OnesCount64(w[j] & head & tail)
	}
	return n
}
