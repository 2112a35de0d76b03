package page

import (
	"slices"
	"syscall"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/bitmap/internal/sorted"
)

// guarded returns memory between two stretches that fault when they are touched.
func guarded(t *testing.T) []uint16 {
	size := max(syscall.Getpagesize(), 2*blockBytes)
	mem, err := syscall.Mmap(-1, 0, 3*size, syscall.PROT_NONE, syscall.MAP_ANON|syscall.MAP_PRIVATE)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, syscall.Munmap(mem)) })
	require.NoError(t, syscall.Mprotect(mem[size:2*size], syscall.PROT_READ|syscall.PROT_WRITE))
	return unsafe.Slice((*uint16)(unsafe.Pointer(&mem[size])), size/2)
}

// The assembly has no bounds checks, so each operand lies against a guard: first
// at its start, and then at its end.
func TestVectorCodeKeepsToItsSlices(t *testing.T) {
	const vectorSlack = 17 // the least that the callers of the assembly accept
	left, right, out := guarded(t), guarded(t), guarded(t)
	r, s := newRand(1), NewScratch()
	for i := range 1200 {
		place := func(mem, s []uint16, room int) []uint16 {
			mem = mem[i%2*(len(mem)-len(s)-room):]
			return mem[: copy(mem, s) : len(s)+room]
		}
		dst := func(n int) []uint16 { return place(out, nil, n)[:n] }
		same := func(name string, ok bool) {
			if !ok {
				t.Fatalf("%s differs from the model in round %d", name, i)
			}
		}
		draw := func(n int) []uint64 {
			width := min(uint64(n)<<r.IntN(12), BlockSize)
			first := r.Uint64N(2) * (BlockSize - width)
			return sortedSet(generate(n, func(int) uint64 { return first + r.Uint64N(width) }))
		}
		x, y := draw(1+i/4), draw(1+r.IntN(1+i/2))

		a, b := place(left, narrowed(x), 0), place(right, narrowed(y), 0)
		for _, off := range []uint16{0, a[0], a[len(a)/2], a[len(a)-1], b[0], MaxOffset} {
			got, want := place(out, a, 1), narrowed(modelOp(x, []uint64{uint64(off)}, setOps[0].keep))
			same("hasOffset", hasOffset(a, off) == slices.Contains(a, off))
			same("insertOffset", insertOffset(&got, off) != slices.Contains(a, off) && slices.Equal(want, got))
		}
		runs, inOrder := scanOffsets(a)
		same("scanOffsets", inOrder && runs == len(modelRuns(x))/2)
		shared, got := narrowed(modelOp(x, y, setOps[1].keep)), dst(len(a)+vectorSlack)
		same("filterByOffsets", slices.Equal(shared, got[:filterByOffsets(got, a, b, true)]))
		same("mergeOffsets", slices.Equal(narrowed(modelOp(x, y, setOps[0].keep)), mergeOffsets(dst(len(a)+len(b)+vectorSlack), a, b, sorted.Or)))

		a, b = place(left, modelRuns(x), 0), place(right, modelRuns(y), 0)
		count, inOrder := scanRuns(a, 1)
		same("scanRuns", inOrder && count == len(x))
		same("overlap", overlap(a, b) == len(shared))
		buf, ends := (*buffer)(dst(len(buffer{}))), numbersIn[uint16](appendEnds(nil, a))
		same("appendEnds", uint64(ends[len(ends)-1]) == x[len(x)-1] && slices.Equal(a, fromEnds(buf, place(right, ends, 0))))
		got = dst(len(x) + 2*vectorSlack)
		same("listRuns", slices.Equal(narrowed(x), got[:listRuns(got, len(x), a, a[0])]))

		w := (*words)(unsafe.Pointer(&place(right, nil, maxData)[:1][0]))
		clear(w[:])
		setRuns(w, a)
		same("setRuns", combineWords(w, w, w, sorted.And) == len(x) && w.count() == len(x))
		same("countBitRuns", countBitRuns(w, MaxRuns) == runs)
		got = dst(len(x) + 64)
		same("listBits", slices.Equal(narrowed(x), got[:listBits(got, len(x), w[:], 0)]))
		same("runsOfBits", slices.Equal(a, s.runsOfBits(w)))
	}
}
