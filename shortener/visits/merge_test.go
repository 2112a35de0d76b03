package visits

import (
	"maps"
	"testing"

	"github.com/stretchr/testify/require"
)

// visitEach returns Stats with one visit to each letter, in order.
func visitEach(t *testing.T, maxLinks int, codes string) *Stats {
	t.Helper()
	s := newStats(t, Config{MaxLinks: maxLinks})
	for _, code := range codes {
		s.Record(Visit{Code: string(code)})
	}
	return s
}

func TestMergeAtMaxLinks(t *testing.T) {
	for other, want := range map[string]map[string]uint64{
		"xab":   {"x": 1, "a": 2, "b": 2},
		"xabc":  {"a": 2, "b": 2, "c": 2},
		"bxyza": {"y": 1, "z": 1, "a": 2},
	} {
		s, met := visitEach(t, 3, "abc"), visitEach(t, 0, "abc"+other).Len()
		s.Merge(visitEach(t, 0, other))
		got := map[string]uint64{}
		for code, summary := range s.All() {
			got[code] = summary.Visits
		}
		require.Equal(t, want, got, other)
		require.Equal(t, Losses{Links: uint64(met - 3)}, s.Losses(), other)
	}
}

func TestNilIsEmpty(t *testing.T) {
	s := visitEach(t, 0, "ab")
	want := maps.Collect(s.All())
	s.Merge(nil)
	require.Equal(t, want, maps.Collect(s.All()))
}
