package shortener

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"testing"

	"github.com/stretchr/testify/require"
)

// goldenFleet loads the records that the first release left in three shards,
// during or after a rebalance of eight links from a and b to b and a heavier c.
func goldenFleet(t *testing.T, file string) (f fleet, members []Shard) {
	t.Helper()
	data, err := os.ReadFile("testdata/" + file)
	require.NoError(t, err)
	f = fleet{}
	for line := range bytes.Lines(data) {
		var row struct {
			Shard string
			Record
		}
		require.NoError(t, json.Unmarshal(line, &row))
		require.NoError(t, f.shards(row.Shard)[0].Store.Create(t.Context(), row.Record))
	}
	members = f.shards("bc")
	members[1].Weight = 2
	return f, members
}

func requireGoldenLinks(t *testing.T, members []Shard) {
	t.Helper()
	store, err := OpenSharded(t.Context(), members...)
	require.NoError(t, err)
	s := newShortener(t, store, Config{})
	for i, code := range []string{"Jc7ZXxu", "uhwJNJi", "uYfwIOA", "7ArDOBF", "smHlnR4", "r1wQUEA", "w0hoFIj", "mCSxlyC"} {
		link, err := s.Resolve(t.Context(), code)
		require.NoError(t, err)
		require.Equal(t, fmt.Sprint(page, i), link.URL)
	}
}

func TestGoldenShards(t *testing.T) {
	moved, members := goldenFleet(t, "v1-moved.jsonl")
	requireGoldenLinks(t, members)

	f, members := goldenFleet(t, "v1-moving.jsonl")
	_, err := OpenSharded(t.Context(), members...)
	require.ErrorIs(t, err, ErrMembers)
	_, err = Rebalance(t.Context(), members, f.shards("a")...)
	require.NoError(t, err)
	requireGoldenLinks(t, members)
	for name, store := range f {
		got, want := store.records[membersCode], moved[name].records[membersCode]
		got.Revision = want.Revision
		require.Equal(t, want, got)
	}
}
