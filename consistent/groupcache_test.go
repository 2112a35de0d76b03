package consistent

import (
	"fmt"
	"hash/crc32"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

// Point 11 of node "1" and point 1 of node "11" have the same label, so these
// names collide all the time. The keys are labels too, and so land on the ties.
func TestGroupcacheGivesTiesToTheGreaterName(t *testing.T) {
	rng, r := newRand(), mustNew(t, Config{Placement: Groupcache})
	for range max(rounds(100), 40) { // ties need a fair number of nodes
		if name := fmt.Sprint(rng.IntN(30)); rng.IntN(3) == 0 {
			r.Remove(name)
		} else {
			require.NoError(t, r.Add(Node{Name: name}))
		}
		s, want := r.Snapshot(), map[string]string{}
		for _, n := range s.Nodes() {
			for i := range 50 {
				want[fmt.Sprint(i)+n.Name] = n.Name
			}
		}
		for label, name := range want {
			if got := owner(s, label); got != name {
				t.Fatalf("%s belongs to %s, want %s", label, got, name)
			}
		}
		require.Empty(t, slices.Collect(DiffReplicas(s, mustNew(t, s.config, s.Nodes()...).Snapshot(), 3)))
	}
}

func TestDiffFromGroupcacheToAnotherHash(t *testing.T) {
	before := mustNew(t, Config{Placement: Groupcache}, fleet(1)...).Snapshot()
	for _, p := range []Placement{Murmur3, Ketama} {
		after := mustNew(t, Config{Placement: p}, fleet(1)...).Snapshot()
		require.Equal(t, []Move{{Last: 1<<64 - 1, From: "node-0"}}, slices.Collect(Diff(before, after)))
	}
}

func TestCandidatesAtACallersHash(t *testing.T) {
	s := mustNew(t, Config{Placement: Groupcache}, fleet(7)...).Snapshot()
	for _, key := range keys(200) {
		position := uint64(crc32.ChecksumIEEE([]byte(key))) << 32
		require.Equal(t, s.AppendReplicas(nil, key, 7), slices.Collect(s.CandidatesAt(position)))
	}
	require.Empty(t, slices.Collect(new(Snapshot).CandidatesAt(1)))
}
