package bitmap

import (
	"slices"
	"testing"
)

// Every pair of sets of six offsets, at both ends of the block.
func TestRunOpsExhaustively(t *testing.T) {
	const width = 6
	for _, first := range []uint64{0, blockSize - width} {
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
	buf := make([]uint16, len(a)+len(x)+len(y)+slack)
	for i, op := range []op{or, and, xor, andNot} {
		want := modelOp(a, b, setOps[i].keep)
		ok := slices.Equal(modelRuns(want), combineRuns(buf, x, y, op))
		if op == and {
			ok = ok && overlap(x, y) == len(want) && overlapGo(x, y) == len(want)
		}
		if !op.keeps(rightOnly) {
			ok = ok && slices.Equal(narrowed(want), buf[:siftByRuns(buf, narrowed(a), y, op == and)])
		}
		if !ok {
			t.Fatalf("%s of the runs %v and %v", setOps[i].name, x, y)
		}
	}
}

func TestRunsHave(t *testing.T) {
	r := newRand(2)
	for n := 1; n < 70; n++ {
		ids := inRuns(r, []uint64{0, 0x7fc0, blockSize - 700}[n%3], n, 3)
		runs := modelRuns(ids)
		for _, id := range append(span(ids[0], ids[len(ids)-1]), 0, ids[0]-1, ids[len(ids)-1]+1, maxOffset) {
			off := uint16(id)
			if _, want := slices.BinarySearch(ids, uint64(off)); runsHave(runs, off) != want {
				t.Fatalf("the presence of %d in %v is not %v", off, runs, want)
			}
		}
	}
}

func TestListRuns(t *testing.T) {
	r := newRand(3)
	for least := uint64(1); least < 50; least++ {
		ids := inRuns(r, 0, 10, least)
		ids = append(ids, span(maxOffset-least, maxOffset)...)[r.IntN(2):]
		runs := modelRuns(ids)
		from := runs[0] + min(1, runs[1]-runs[0])
		for _, room := range []int{1, 40, 1000} {
			for _, list := range []func([]uint16, int, []uint16, uint16) int{listRuns, listRunsGo} {
				requireListed(t, narrowed(ids[from-runs[0]:]), room, func(dst []uint16) int { return list(dst, room, runs, from) })
			}
		}
	}
}

func TestScanAndSetRuns(t *testing.T) {
	r := newRand(4)
	for n := 1; n < 40; n++ {
		ids := inRuns(r, 0, n, 1+r.Uint64N(150))
		ids = append(ids, span(maxOffset-uint64(n), maxOffset)...)[:len(ids)+(n+1)*(n%2)]
		runs := modelRuns(ids)
		var want, fast, plain [blockWords]uint64
		setOffsets(&want, ids)
		setRuns(&fast, runs)
		setRunsGo(&plain, runs)
		if fast != want || plain != want {
			t.Fatalf("setting %v", runs)
		}
		for _, scan := range []func([]uint16) (int, bool){scanRuns, scanRunsGo} {
			if count, sorted := scan(runs); count != len(ids) || !sorted {
				t.Fatalf("%v: %d members, sorted %v", runs, count, sorted)
			}
			for i := 1; i < len(runs); i++ {
				faulty := slices.Clone(runs)
				if faulty[i-1] = runs[i] + 1; i%2 == 0 { // a run ends before it starts, or touches the next
					faulty[i-1] = runs[i] - 1
				}
				if _, sorted := scan(faulty); sorted && runs[i] != maxOffset {
					t.Fatalf("%v is not sorted", faulty)
				}
			}
		}
	}
}
