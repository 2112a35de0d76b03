package bitmap

import (
	"slices"
	"testing"
)

func TestLocateAgainstBinarySearch(t *testing.T) {
	r := newRand(1)
	for _, n := range []int{0, 1, lineOffsets, lineOffsets + 1, 131, 8*lineOffsets + 20, maxOffsets} {
		for name, id := range map[string]func(i int) uint64{
			"even":      func(int) uint64 { return r.Uint64N(blockSize) },
			"low":       func(i int) uint64 { return uint64(i) },
			"high":      func(i int) uint64 { return uint64(maxOffset - i) },
			"both ends": func(i int) uint64 { return uint64(uint16(i - n/2)) },
		} {
			offsets := appendOffsets(nil, sortedSet(generate(n, id)))
			for off := range blockSize {
				want, found := slices.BinarySearch(offsets, uint16(off))
				if locate(offsets, uint16(off)) != want {
					t.Fatalf("%s, %d offsets: %d is not placed at %d", name, n, off, want)
				}
				if hasOffset(offsets, uint16(off)) != found || hasOffsetGo(offsets, uint16(off)) != found {
					t.Fatalf("%s, %d offsets: the presence of %d is not %v", name, n, off, found)
				}
			}
		}
	}
}

func TestHasOffsetLooksOnlyWithinItsSlice(t *testing.T) {
	all := appendOffsets(nil, generate(4*lineOffsets, func(i int) uint64 { return uint64(i) }))
	for n := range 2 * lineOffsets {
		for _, off := range all {
			if want := off >= lineOffsets && int(off) < lineOffsets+n; hasOffset(all[lineOffsets:][:n], off) != want {
				t.Fatalf("%d offsets: the presence of %d is not %v", n, off, want)
			}
		}
	}
}

// Both the plain and the assembly forms are held to slices.Insert, at every
// length that the assembly takes, and must not write past the new end.
func TestInsertOffset(t *testing.T) {
	const guard = 0xabcd
	r := newRand(2)
	for n := range 300 {
		offsets := appendOffsets(nil, sortedSet(inBlock(r, 0, n)))
		tries := []uint16{0, 1, 0x7fff, 0x8000, guard, maxOffset}
		for _, off := range offsets {
			tries = append(tries, off+uint16(r.IntN(2)))
		}
		for _, off := range tries {
			want := slices.Clone(offsets)
			i, found := slices.BinarySearch(want, off)
			if !found {
				want = slices.Insert(want, i, off)
			}
			for _, insert := range []func(*[]uint16, uint16) bool{insertOffset, insertOffsetGo} {
				buf := slices.Concat([]uint16{guard}, offsets, []uint16{guard, guard})
				got := buf[1 : 1+n : 1+n+r.IntN(2)]
				if insert(&got, off) == found || !slices.Equal(want, got) || buf[0] != guard || buf[n+2] != guard {
					t.Fatalf("inserting %d among %d offsets", off, n)
				}
			}
		}
	}
}
