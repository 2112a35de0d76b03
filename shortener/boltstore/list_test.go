package boltstore

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/shortener"
)

func TestListAfterATimeThatNoRecordCanHave(t *testing.T) {
	s := openFast(t, tempPath(t))
	fill(t, s, 3)
	for after, want := range map[time.Time]int{{}: 0, record(1).Created: 1, record(1).Created.Add(time.Microsecond): 2} {
		page, err := s.List(t.Context(), "", shortener.Link{Code: "a", Created: after}, 5)
		require.NoError(t, err)
		require.Len(t, page, want, after)
	}
}

// A sweep drops records first, and then their keys in the index.
func TestListInTheMiddleOfASweep(t *testing.T) {
	ctx, s := t.Context(), openFast(t, tempPath(t))
	fill(t, s, 6)
	keys, err := s.drop(ctx, []string{record(3).Code, record(4).Code, record(5).Code}, func(body) bool { return true })
	require.NoError(t, err)
	moved := record(4)
	moved.Owner = "a"
	add(t, s, record(3), moved)
	require.NoError(t, s.fileLog(ctx))

	page, err := open(t, fileOf(t, readFile(t, s.path))).List(ctx, "", shortener.Link{}, 2)
	require.NoError(t, err)
	require.Equal(t, []shortener.Record{record(3), record(2)}, page)
	require.NoError(t, s.unlist(ctx, keys))
	checkStore(t, s, append(records(0, 4), moved))
}
