package bitmap

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/bitmap/internal/page"
)

// Three calls in any order are held to an index into a sorted slice.
func TestCursorAgainstSlice(t *testing.T) {
	r := newRand(1)
	sets := append(samples(r, page.BaseOf(math.MaxUint64)), every(9, 0, 3*page.BlockSize), every(1<<20, 5, 1<<32))
	for range 20 {
		sets = append(sets, mixed(r))
	}
	for _, ids := range sets {
		for _, b := range []*Bitmap{Of(ids...), viewOf(t, Of(ids...))} {
			c, rest := b.Cursor(), ids
			for len(rest) > 0 {
				var got []uint64
				want, reach := 1, 1<<r.IntN(12)
				switch r.IntN(4) {
				case 0:
					got = make([]uint64, r.IntN(reach))
					want = len(got)
					n := c.Fill(got)
					require.Zero(t, slices.Max(append(got[n:], 0)), "Fill writes only members")
					got = got[:n]
				case 1:
					id := rest[min(r.IntN(reach), len(rest)-1)] + []uint64{0, 1, math.MaxUint64, page.BlockSize}[r.IntN(4)]
					rest, _ = cutRange(rest, id, math.MaxUint64)
					if next, ok := c.SkipTo(id); ok {
						got = append(got, next)
					}
				default:
					if next, ok := c.Next(); ok {
						got = append(got, next)
					}
				}
				if want = min(want, len(rest)); !slices.Equal(got, rest[:want]) {
					t.Fatalf("got %v, want %v", got, rest[:want])
				}
				rest = rest[want:]
			}
			requireAtEnd(t, &c)
		}
	}
}

func requireAtEnd(t *testing.T, c *Cursor) {
	t.Helper()
	_, next := c.Next()
	_, skipped := c.SkipTo(0)
	require.False(t, next || skipped)
	require.Zero(t, c.Fill(make([]uint64, 3)))
}

func TestCursorIsAPlainValue(t *testing.T) {
	var none *Bitmap
	c := none.Cursor()
	requireAtEnd(t, &c)
	requireAtEnd(t, new(Cursor))

	c = Of(span(1, 100)...).Cursor()
	requireID(t, 50)(c.SkipTo(50))
	other := c
	requireID(t, 90)(c.SkipTo(90))
	requireID(t, 51)(other.SkipTo(7))
}

func TestCursorDoesNotAllocate(t *testing.T) {
	b := Of(mixed(newRand(2))...)
	require.Zero(t, testing.AllocsPerRun(2, func() {
		var buf [100]uint64
		for c := b.Cursor(); c.Fill(buf[:]) > 0; {
			id, _ := c.Next()
			c.SkipTo(id + 1000)
		}
	}))
}
