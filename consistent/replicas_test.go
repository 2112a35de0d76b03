package consistent

import (
	"math"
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
