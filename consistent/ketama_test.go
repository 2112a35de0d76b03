package consistent

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/internal/testenv/dataset"
)

func TestLibketamaVectors(t *testing.T) {
	fields := strings.Fields(string(dataset.Read(t, "ring/libketama.txt")))
	require.Len(t, fields, 2*100_000)
	r := mustNew(t, Config{Placement: Ketama})
	for i := 5; i >= 1; i-- {
		require.NoError(t, r.Add(Node{Name: fmt.Sprint("0.0.0.", i), Weight: float64(i)}))
	}
	for pair := range slices.Chunk(fields, 2) {
		if got, _ := r.Get(pair[0]); got != pair[1] {
			t.Fatalf("Get(%q) = %q, want %q", pair[0], got, pair[1])
		}
	}
}

func TestLibmemcachedVectors(t *testing.T) {
	var rows [][4]json.RawMessage
	require.NoError(t, json.Unmarshal(dataset.Read(t, "ring/libmemcached.json"), &rows))
	require.Len(t, rows, 99)
	var nodes []Node
	for i, w := range []float64{600, 300, 200, 350, 1000, 800, 950, 100} {
		nodes = append(nodes, Node{Name: fmt.Sprintf("10.0.1.%d:11211", i+1), Weight: w})
	}
	s := mustNew(t, Config{Placement: Libmemcached}, nodes...).Snapshot()
	points := s.circle.renumbered(make([]int, len(nodes)), len(s.circle.slots))
	for _, row := range rows {
		var key, server string
		require.NoError(t, json.Unmarshal(row[0], &key))
		require.NoError(t, json.Unmarshal(row[3], &server))
		require.Equal(t, server+":11211", owner(s, key))
		require.Equal(t, string(row[1]), fmt.Sprint(s.Position(key)>>32))
		next, _ := slices.BinarySearch(points, newPoint(uint32(s.Position(key)>>32), 0))
		require.Equal(t, string(row[2]), fmt.Sprint(points[next].position()))
	}
}

func TestKetamaRounding(t *testing.T) {
	// The sizes of fleet, up to 100, at which equal nodes get 39 digests.
	for p, want := range map[Placement][]int{Ketama: {61}, Libmemcached: {25, 47, 50, 55, 61, 71, 94, 100}} {
		var short []int
		for n := 1; n <= 100; n++ {
			if count := ketamaCounts(p, slices.Repeat([]Node{{Weight: 1}}, n))[0]; count != ketamaPoints {
				require.Equal(t, 39*pointsPerDigest, count)
				short = append(short, n)
			}
		}
		require.Equal(t, want, short, p)
	}
}

func TestKetamaNodeTooLightForAPoint(t *testing.T) {
	for _, scale := range []float64{1, MinWeight} {
		r := mustNew(t, Config{Placement: Ketama}, Node{Name: "light", Weight: scale, Zone: "z"}, Node{Name: "heavy", Weight: 1000 * scale})
		require.Equal(t, map[string]float64{"light": 0, "heavy": 1}, r.Snapshot().Shares())
		require.Equal(t, []string{"heavy"}, r.AppendReplicas(nil, "key", 2))

		b := mustBound(t, r, 1)
		for range 2000 {
			b.Acquire("key")
		}
		require.Equal(t, 2000, b.Load("heavy"))

		r.Remove("heavy")
		require.Equal(t, "light", owner(r.Snapshot(), "key"))
	}
}
