package consistent

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestDiffReplicasListsExactlyTheKeysWhoseListsChange(t *testing.T) {
	rng, sample := newRand(), keys(200)
	for _, c := range []Config{{Points: 2}, {Points: 30}, {Placement: Libmemcached}} {
		r := mustNew(t, c)
		for range rounds(80) {
			before, changed := r.Snapshot(), randomNode(rng)
			if rng.IntN(3) == 0 {
				r.Remove(changed.Name)
			} else {
				require.NoError(t, r.Add(changed))
			}
			after, n := r.Snapshot(), [...]int{1, 2, 3, 4, 6, math.MaxInt}[rng.IntN(6)]
			moves := slices.Collect(DiffReplicas(before, after, n))
			for i, m := range moves {
				if m.First > m.Last || slices.Equal(m.Before, m.After) {
					t.Fatalf("%+v is no move", m)
				}
				p := moves[max(i-1, 0)]
				if i > 0 && (p.Last >= m.First || p.Last+1 == m.First && slices.Equal(p.Before, m.Before) && slices.Equal(p.After, m.After)) {
					t.Fatalf("%+v is followed by %+v", p, m)
				}
			}
			for _, key := range sample {
				from, to, position := before.AppendReplicas(nil, key, n), after.AppendReplicas(nil, key, n), after.Position(key)
				i := slices.IndexFunc(moves, func(m ReplicaMove) bool { return m.First <= position && position <= m.Last })
				if (i < 0) != slices.Equal(from, to) || i >= 0 && (!slices.Equal(moves[i].Before, from) || !slices.Equal(moves[i].After, to)) {
					t.Fatalf("%q goes from %q to %q, but is in move %d", key, from, to, i)
				}
			}
		}
	}
}

func TestDiffReplicasOfWholeRings(t *testing.T) {
	a := mustNew(t, Config{}, Node{Name: "a"}).Snapshot()
	ketama := mustNew(t, Config{Placement: Ketama}, Node{Name: "a"}).Snapshot()
	leaves := []ReplicaMove{{Last: math.MaxUint64, Before: []string{"a"}}}
	require.Equal(t, []ReplicaMove{{Last: math.MaxUint64, After: []string{"a"}}}, slices.Collect(DiffReplicas(nil, a, 3)))
	require.Equal(t, leaves, slices.Collect(DiffReplicas(a, nil, 3)))
	require.Equal(t, leaves, slices.Collect(DiffReplicas(a, ketama, 3)))
	require.Empty(t, slices.Collect(DiffReplicas(a, a, 3)))
	require.Empty(t, slices.Collect(DiffReplicas(a, nil, -1)))

	moves := DiffReplicas(nil, mustNew(t, Config{}, fleet(3)...).Snapshot(), 2)
	for m := range moves {
		require.Equal(t, slices.Collect(moves)[0], m)
		break
	}
}
