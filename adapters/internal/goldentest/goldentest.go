// Package goldentest lists the records in the stores' golden files, and checks
// a store in which such a file has been planted.
package goldentest

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/shortener"
)

// Counter is the next free number in each golden file. A float cannot hold it.
const Counter = 1<<53 + 1

// V1 returns the records that the first release wrote into each testdata/v1
// file, newest first. All are kept for centuries, so no engine drops one.
func V1() []shortener.Record {
	noon := time.Date(2025, 6, 1, 12, 0, 0, 123e6, time.UTC)
	late, last := noon.AddDate(900, 0, 0), time.Date(9999, 12, 31, 23, 59, 59, 999e6, time.UTC)
	link := func(code, url string, created, expires time.Time) shortener.Link {
		return shortener.Link{Code: code, URL: url, Created: created, Expires: expires}
	}
	return []shortener.Record{
		{Link: link("aB3", "https://go.dev/doc/", noon.Add(time.Hour), late), Revision: 7, KeepUntil: last},
		{Link: link("shared", `https://example.com/?q='a'&r="b"\c%00`, noon, late), Revision: 1<<63 + 5, Shared: true, KeepUntil: late},
		{Link: link("revoked", "https://example.com/revoked", noon, late), Revision: 1<<64 - 1, Revoked: true, KeepUntil: late},
		{Link: link("Expired-_", "https://example.com/expired", noon.AddDate(-1, 0, 0), noon), KeepUntil: late},
	}
}

// Members returns the note of a shard's members that each v1 file holds too.
func Members() shortener.Record {
	end := time.Date(9999, 1, 1, 0, 0, 0, 0, time.UTC)
	link := shortener.Link{Code: ".members", URL: "b 977e9bf993d7f17c a b c", Created: time.UnixMilli(0).UTC(), Expires: end}
	return shortener.Record{Link: link, Revision: 1, KeepUntil: end}
}

// TestV1 checks that a store holds the whole of its v1 file, and can go on from it.
func TestV1(t *testing.T, store shortener.Store) {
	t.Helper()
	TestHolds(t, store, append(V1(), Members()))
	if l, ok := store.(shortener.Leaser); ok {
		start, err := l.Lease(t.Context(), 1)
		require.NoError(t, err)
		require.Equal(t, uint64(Counter), start)
	}
}

// TestHolds checks that a store holds these records and no others, and that
// each can be written again under its revision.
func TestHolds(t *testing.T, store shortener.Store, records []shortener.Record) {
	t.Helper()
	ctx := t.Context()
	var all []shortener.Record
	for r, err := range store.All(ctx) {
		require.NoError(t, err)
		if !slices.Contains(all, r) {
			all = append(all, r)
		}
	}
	require.ElementsMatch(t, records, all)
	for _, want := range records {
		got, err := store.Get(ctx, want.Code)
		require.NoError(t, err)
		require.Equal(t, want, got)
		require.ErrorIs(t, store.Create(ctx, want), shortener.ErrExists)
		require.NoError(t, store.Swap(ctx, want.Revision, want))
	}
}
