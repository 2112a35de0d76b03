package consistent

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestEachReplicaIsTheNextOwner(t *testing.T) {
	full := mustNew(t, Config{Points: 16}, fleet(6)...)
	for _, key := range keys(200) {
		r := full.Clone()
		for _, name := range full.AppendReplicas(nil, key, math.MaxInt) {
			require.Equal(t, name, owner(r.Snapshot(), key))
			r.Remove(name)
		}
		require.Zero(t, r.Len())
	}
	require.Empty(t, full.AppendReplicas(nil, "key", -1))
}

func TestReplicasSpreadEvenlyOverZones(t *testing.T) {
	nodes, zoneOf := fleet(14), map[string]string{}
	for i := range nodes {
		nodes[i].Zone = "aaaaaaaaaabbcc"[i : i+1]
		zoneOf[nodes[i].Name] = nodes[i].Zone
	}
	r := mustNew(t, Config{}, nodes...)
	for _, key := range keys(500) {
		for n, want := range map[int]map[string]int{3: {"a": 1, "b": 1, "c": 1}, 8: {"a": 4, "b": 2, "c": 2}} {
			got := map[string]int{}
			for _, name := range r.AppendReplicas(nil, key, n) {
				got[zoneOf[name]]++
			}
			require.Equal(t, want, got)
		}
	}
}

func TestCandidatesComeInTheOrderOfTheReplicas(t *testing.T) {
	rng := newRand()
	for _, c := range []Config{{Points: 3}, {Placement: Ketama}} {
		r := mustNew(t, c)
		require.Empty(t, slices.Collect(r.Snapshot().Candidates("key")))
		for range 60 {
			require.NoError(t, r.Add(randomNode(rng)))
			s := r.Snapshot()
			for _, key := range keys(20) {
				want := s.AppendReplicas(nil, key, math.MaxInt)
				require.Equal(t, want, slices.Collect(s.Candidates(key)))
				// A loop that stops early must leave the scratch space clean.
				up := want[rng.IntN(len(want))]
				for name := range s.Candidates(key) {
					if name == up {
						break
					}
				}
			}
		}
	}
}

// The manual warns of both.
func TestTheNextOwnerMayHoldNoCopy(t *testing.T) {
	for name, r := range map[string]*Ring{
		"zones":  mustNew(t, Config{}, Node{Name: "a", Zone: "east"}, Node{Name: "b", Zone: "east"}, Node{Name: "c", Zone: "west"}),
		"ketama": mustNew(t, Config{Placement: Ketama}, Node{Name: "a", Weight: 5}, Node{Name: "b"}, Node{Name: "c", Weight: 2}),
	} {
		without := r.Clone()
		without.Remove("a")
		require.True(t, slices.ContainsFunc(keys(200), func(key string) bool {
			copies := r.AppendReplicas(nil, key, 2)
			return copies[0] == "a" && copies[1] != owner(without.Snapshot(), key)
		}), name)
	}
}
