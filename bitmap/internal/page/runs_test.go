package page

import (
	"slices"
	"testing"

	"github.com/sysalgo/sysalgo/bitmap/internal/sorted"
)

// Every pair of sets of six offsets, at both ends of the block.
func TestRunOpsExhaustively(t *testing.T) {
	const width = 6
	for _, first := range []uint64{0, BlockSize - width} {
		set := func(mask int) []uint64 {
			return slices.DeleteFunc(span(first, first+width-1), func(id uint64) bool { return mask>>(id-first)&1 == 0 })
		}
		for i := 1; i < 1<<width; i++ {
			for j := 1; j < 1<<width; j++ {
				requireRunOps(t, set(i), set(j))
			}
		}
	}
}

func TestRunOpsAtEveryLength(t *testing.T) {
	r := newRand(1)
	for n := 1; n < 27; n++ {
		for m := 1; m < 27; m++ {
			requireRunOps(t, inRuns(r, 0x7fc0, n, 1+r.Uint64N(6)), inRuns(r, 0x7fc0+r.Uint64N(9), m, 1+r.Uint64N(6)))
		}
	}
}

func requireRunOps(t *testing.T, a, b []uint64) {
	x, y := modelRuns(a), modelRuns(b)
	s := NewScratch()
	defer s.Release()
	buf := make([]uint16, len(a)+len(x)+len(y)+Slack)
	for i, op := range []sorted.Op{sorted.Or, sorted.And, sorted.Xor, sorted.AndNot} {
		want := modelOp(a, b, setOps[i].keep)
		ok := slices.Equal(modelRuns(want), s.combineRuns(x, y, op))
		if op == sorted.And {
			ok = ok && overlap(x, y) == len(want)
		}
		if !op.Keeps(sorted.RightOnly) {
			ok = ok && slices.Equal(narrowed(want), buf[:filterByRuns(buf, narrowed(a), y, op == sorted.And)])
		}
		if !ok {
			t.Fatalf("%s of the runs %v and %v", setOps[i].name, x, y)
		}
	}
}

func TestRunsContain(t *testing.T) {
	r := newRand(2)
	for n := 1; n < 70; n++ {
		ids := inRuns(r, []uint64{0, 0x7fc0, BlockSize - 700}[n%3], n, 3)
		runs := modelRuns(ids)
		p := runsPage(0, runs)
		for _, id := range append(span(ids[0], ids[len(ids)-1]), 0, ids[0]-1, ids[len(ids)-1]+1, MaxOffset) {
			off := uint16(id)
			if _, want := slices.BinarySearch(ids, uint64(off)); p.Contains(off) != want {
				t.Fatalf("the presence of %d in %v is not %v", off, runs, want)
			}
		}
	}
}

func TestListRuns(t *testing.T) {
	r := newRand(3)
	for least := uint64(1); least < 50; least++ {
		ids := inRuns(r, 0, 10, least)
		ids = append(ids, span(MaxOffset-least, MaxOffset)...)[r.IntN(2):]
		runs := modelRuns(ids)
		from := runs[0] + min(1, runs[1])
		for _, room := range []int{1, 40, 1000} {
			requireListed(t, narrowed(ids[from-runs[0]:]), room, func(dst []uint16) int { return listRuns(dst, room, runs, from) })
		}
	}
}

func TestScanAndSetRuns(t *testing.T) {
	r := newRand(4)
	for n := 1; n < 40; n++ {
		ids := inRuns(r, 0, n, 1+r.Uint64N(150))
		ids = append(ids, span(MaxOffset-uint64(n), MaxOffset)...)[:len(ids)+(n+1)*(n%2)]
		runs := modelRuns(ids)
		var want, got words
		setOffsets(&want, ids)
		setRuns(&got, runs)
		if got != want {
			t.Fatalf("setting %v", runs)
		}
		if count, inOrder := scanRuns(runs, 1); count != len(ids) || !inOrder {
			t.Fatalf("%v: %d members, sorted %v", runs, count, inOrder)
		}
		for i := 1; i < len(runs); i++ {
			faulty := slices.Clone(runs)
			if i%2 == 0 { // a run touches the one before
				faulty[i] = runs[i-2] + runs[i-1] + 1
			} else { // or ends after the block
				faulty[i] = -runs[i-1]
			}
			if _, inOrder := scanRuns(faulty, 1); inOrder && runs[i-1] != 0 {
				t.Fatalf("%v is not sorted", faulty)
			}
		}
	}
}
