package consistent

import (
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

// sectorsOf returns the slots of each sector, up to its first end marker.
func sectorsOf(c circle) (sectors [][]uint32) {
	for i, end := range c.ends {
		sectors = append(sectors, c.slots[c.starts[i]:end+1])
	}
	return sectors
}

// Few positions, so that points collide and push each other along.
func TestAnEditedCircleIsOneLaidOutAfresh(t *testing.T) {
	rng, edits := newRand(), 0
	for range 3000 {
		spots := 4 + rng.Uint32N(60)
		draw := func() point { return newPoint(rng.Uint32N(spots)*(1<<26)+rng.Uint32N(3)-1, rng.IntN(8)) }
		all := make([]point, 10+rng.IntN(30))
		for i := range all {
			all[i] = draw()
		}
		slices.Sort(all)
		c := newCircle(all, 8)

		var removed, added []point
		for range rng.IntN(4) { // the number of points stays, and so the number of homes
			i := rng.IntN(len(all))
			removed, added, all = append(removed, all[i]), append(added, draw()), slices.Delete(all, i, i+1)
		}
		all = slices.Sorted(slices.Values(append(all, added...)))
		if got, ok := c.edited(removed, added, len(all), func(a, b int) bool { return a < b }); ok {
			edits++
			if want := newCircle(all, 8); !slices.EqualFunc(sectorsOf(got), sectorsOf(want), slices.Equal) {
				t.Fatalf("less %x and with %x:\n%x, want\n%x", removed, added, got, want)
			}
		}
	}
	require.Greater(t, edits, 1000)
}

func TestARingDoesNotDependOnItsHistory(t *testing.T) {
	rng, edits := newRand(), 0
	for _, run := range []struct {
		c       Config
		changes int
	}{{Config{Points: 20}, 150}, {Config{Placement: Ketama}, max(rounds(10), 3)}} {
		c := run.c
		all := fleet(40)
		r := mustNew(t, c, all[:25]...)
		for range run.changes {
			before, n := r.Snapshot(), all[rng.IntN(len(all))]
			kept := slices.Clone(before.circle.slots)
			if n.Zone = "ab"[rng.IntN(2):]; rng.IntN(3) == 0 {
				r.Remove(n.Name)
			} else {
				n.Weight = [...]float64{1, 1, 1, 1.5}[rng.IntN(4)]
				require.NoError(t, r.Add(n))
			}
			got := r.Snapshot()
			want := mustNew(t, c, got.Nodes()...).Snapshot()
			edits += btoi(got.circle.laidOut != want.circle.laidOut)
			require.True(t, slices.Equal(kept, before.circle.slots), "an old snapshot changed")
			require.Empty(t, slices.Collect(DiffReplicas(want, got, 3)))
			require.True(t, maps.Equal(want.Shares(), got.Shares()))
			require.Equal(t, want.Fingerprint(), got.Fingerprint())
		}
	}
	require.Greater(t, edits, 50)
}
