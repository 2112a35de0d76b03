package page

import (
	"slices"
	"testing"

	"github.com/sysalgo/sysalgo/bitmap/internal/sorted"
)

func TestLocateAgainstBinarySearch(t *testing.T) {
	r := newRand(1)
	for _, n := range []int{0, 1, lineOffsets, lineOffsets + 1, 131, 8*lineOffsets + 20, maxShifted} {
		for name, id := range map[string]func(i int) uint64{
			"even":      func(int) uint64 { return r.Uint64N(BlockSize) },
			"low":       func(i int) uint64 { return uint64(i) },
			"high":      func(i int) uint64 { return uint64(MaxOffset - i) },
			"both ends": func(i int) uint64 { return uint64(uint16(i - n/2)) },
		} {
			offsets := narrowed(sortedSet(generate(n, id)))
			for off := 0; off < BlockSize; off += 1 + 6*sorted.One(off > 4000 && off < MaxOffset-4000) {
				want, found := slices.BinarySearch(offsets, uint16(off))
				if locate(offsets, uint16(off)) != want {
					t.Fatalf("%s, %d offsets: %d is not placed at %d", name, n, off, want)
				}
				if hasOffset(offsets, uint16(off)) != found {
					t.Fatalf("%s, %d offsets: the presence of %d is not %v", name, n, off, found)
				}
			}
		}
	}
}

func TestHasOffsetLooksOnlyWithinItsSlice(t *testing.T) {
	all := narrowed(generate(4*lineOffsets, func(i int) uint64 { return uint64(i) }))
	for n := range 2 * lineOffsets {
		for _, off := range all {
			if want := off >= lineOffsets && int(off) < lineOffsets+n; hasOffset(all[lineOffsets:][:n], off) != want {
				t.Fatalf("%d offsets: the presence of %d is not %v", n, off, want)
			}
		}
	}
}

// insertOffset is held to slices.Insert, at every length that the assembly takes,
// and must not write past the new end.
func TestInsertOffset(t *testing.T) {
	const guard = 0xabcd
	r := newRand(2)
	for n := range 300 {
		offsets := narrowed(sortedSet(scattered(r, 0, n)))
		tries := []uint16{0, 1, 0x7fff, 0x8000, guard, MaxOffset}
		for i := r.IntN(4); i < n; i += 4 {
			tries = append(tries, offsets[i]+uint16(r.IntN(2)))
		}
		for _, off := range tries {
			want := slices.Clone(offsets)
			i, found := slices.BinarySearch(want, off)
			if !found {
				want = slices.Insert(want, i, off)
			}
			buf := slices.Concat([]uint16{guard}, offsets, []uint16{guard, guard})
			got := buf[1 : 1+n : 1+n+r.IntN(2)]
			if insertOffset(&got, off) == found || !slices.Equal(want, got) || buf[0] != guard || buf[n+2] != guard {
				t.Fatalf("inserting %d among %d offsets", off, n)
			}
		}
	}
}

func TestScanOffsets(t *testing.T) {
	r := newRand(3)
	for n := range 70 {
		offsets, want := make([]uint16, n), min(n, 1)
		for i := 1; i < n; i++ {
			step := []uint16{1, 1, 2, 900}[r.IntN(4)]
			offsets[i], want = offsets[i-1]+step, want+sorted.One(step > 1)
		}
		if runs, inOrder := scanOffsets(offsets); runs != want || !inOrder {
			t.Fatalf("%v: %d runs, sorted %v", offsets, runs, inOrder)
		}
		for i := 1; i < n; i++ {
			faulty := slices.Clone(offsets)
			faulty[i] = faulty[r.IntN(i)]
			if _, inOrder := scanOffsets(faulty); inOrder {
				t.Fatalf("%v is not sorted", faulty)
			}
		}
	}
}

func TestIntersectAndUniteOffsets(t *testing.T) {
	r := newRand(4)
	draw := func(first uint64) []uint64 {
		return sortedSet(generate(r.IntN(100), func(int) uint64 { return first + r.Uint64N(150) }))
	}
	for i := range 1500 {
		first := []uint64{0, 0x7fc0, BlockSize - 150}[i%3]
		a, b := draw(first), draw(first)
		want, dst := narrowed(modelOp(a, b, setOps[1].keep)), make([]uint16, len(a)+Slack)
		p, q := offsetsPage(0, narrowed(a)), offsetsPage(0, narrowed(b))
		if len(a) > 0 && len(b) > 0 && p.AndCount(&q) != len(want) ||
			!slices.Equal(want, dst[:filterByOffsets(dst, narrowed(a), narrowed(b), true)]) {
			t.Fatalf("%v and %v", a, b)
		}
		want, dst = narrowed(modelOp(a, b, setOps[0].keep)), make([]uint16, len(a)+len(b)+Slack)
		if !slices.Equal(want, mergeOffsets(dst, narrowed(a), narrowed(b), sorted.Or)) {
			t.Fatalf("%v or %v", a, b)
		}
	}
}
