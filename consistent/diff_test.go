package consistent

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestDiffListsExactlyTheKeysThatMove(t *testing.T) {
	rng, sample := newRand(), keys(300)
	for _, c := range []Config{{Points: 2}, {Points: 30}, {Placement: Libmemcached}} {
		r := mustNew(t, c)
		for range rounds(150) {
			before := r.Snapshot()
			changed := randomNode(rng)
			if rng.IntN(2) == 0 {
				r.Remove(changed.Name)
			} else {
				require.NoError(t, r.Add(changed))
			}
			after := r.Snapshot()
			moves := slices.Collect(Diff(before, after))

			shares := before.Shares()
			for i, m := range moves {
				if m.First > m.Last || m.From == m.To {
					t.Fatalf("%+v is no move", m)
				}
				if c.Placement == Murmur3 && m.From != changed.Name && m.To != changed.Name {
					t.Fatalf("a change to %q causes %+v", changed.Name, m)
				}
				if p := moves[max(i-1, 0)]; i > 0 && (p.Last >= m.First || p.Last+1 == m.First && p.From == m.From && p.To == m.To) {
					t.Fatalf("%+v is followed by %+v", p, m)
				}
				width := float64((m.Last-m.First)>>32+1) / (1 << 32)
				shares[m.From] -= width
				shares[m.To] += width
			}
			for name, want := range after.Shares() {
				require.InDelta(t, want, shares[name], 0)
			}

			for _, key := range sample {
				from, to, position := owner(before, key), owner(after, key), after.Position(key)
				i := slices.IndexFunc(moves, func(m Move) bool { return m.First <= position && position <= m.Last })
				if (i >= 0) != (from != to) || i >= 0 && (moves[i].From != from || moves[i].To != to) {
					t.Fatalf("%q goes from %q to %q, but is in move %d", key, from, to, i)
				}
			}
		}
	}
}

func TestDiffOfWholeRings(t *testing.T) {
	a := mustNew(t, Config{}, Node{Name: "a"}).Snapshot()
	ketama := mustNew(t, Config{Placement: Ketama}, Node{Name: "a"}).Snapshot()
	arrives, leaves := []Move{{Last: math.MaxUint64, To: "a"}}, []Move{{Last: math.MaxUint64, From: "a"}}
	require.Equal(t, arrives, slices.Collect(Diff(nil, a)))
	require.Equal(t, arrives, slices.Collect(Diff(nil, ketama)))
	require.Equal(t, leaves, slices.Collect(Diff(a, nil)))
	require.Equal(t, leaves, slices.Collect(Diff(a, ketama)))
	require.Empty(t, slices.Collect(Diff(a, a)))
	require.Empty(t, slices.Collect(Diff(nil, nil)))
}

func TestDiffStopsAtBreak(t *testing.T) {
	moves := Diff(nil, mustNew(t, Config{}, fleet(3)...).Snapshot())
	for m := range moves {
		require.Equal(t, slices.Collect(moves)[0], m)
		break
	}
}
