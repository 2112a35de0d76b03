package linktest

import (
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/shortener"
)

// Counter is the next free number in each golden file. A float cannot hold it.
const Counter = 1<<53 + 1

var (
	noon = time.Date(2025, 6, 1, 12, 0, 0, 123e6, time.UTC)
	late = noon.AddDate(900, 0, 0) // so that no engine drops a record
	last = time.Date(9999, 12, 31, 23, 59, 59, 999e6, time.UTC)
)

func link(code, url string, created, expires time.Time) shortener.Link {
	return shortener.Link{Code: code, URL: url, Created: created, Expires: expires}
}

// V1 returns the records that the first release wrote into each testdata/v1
// file, newest first. The last is the note of a shard's members.
func V1() []shortener.Record {
	end := time.Date(9999, 1, 1, 0, 0, 0, 0, time.UTC)
	return []shortener.Record{
		{Link: link("aB3", "https://go.dev/doc/", noon.Add(time.Hour), late), Revision: 7, KeepUntil: last},
		{Link: link("shared", `https://example.com/?q='a'&r="b"\c%00`, noon, late), Revision: 1<<63 + 5, Shared: true, KeepUntil: late},
		{Link: link("revoked", "https://example.com/revoked", noon, late), Revision: 1<<64 - 1, Revoked: true, KeepUntil: late},
		{Link: link("Expired-_", "https://example.com/expired", noon.AddDate(-1, 0, 0), noon), KeepUntil: late},
		{Link: link(".members", "b 977e9bf993d7f17c a b c", time.UnixMilli(0).UTC(), end), Revision: 1, KeepUntil: end},
	}
}

// V2 returns the records in each testdata/v2 file, which have owners and edits.
// They come newest first, and are newer than those of V1.
func V2() []shortener.Record {
	const owner = "Zoë's {team}:\x00$1"
	day := noon.AddDate(0, 0, 1)
	return []shortener.Record{
		{Link: link("owned", "https://example.com/owned", day, late), Revision: 2, KeepUntil: late, Owner: owner},
		{Link: link("edited", "https://example.com/edited", day, late), Revision: 3, KeepUntil: late, Edited: day.Add(time.Hour), Origin: 1<<64 - 3},
		{Link: link("both", "https://example.com/both", day, late), Revision: 1<<63 + 4, Revoked: true, KeepUntil: last, Owner: owner, Edited: last, Origin: 5},
	}
}

// TestV1 checks that a store holds the whole of its v1 file, and can go on from it.
func TestV1(t *testing.T, store shortener.Store) {
	t.Helper()
	TestHolds(t, store, V1())
	if l, ok := store.(shortener.Leaser); ok {
		start, err := l.Lease(t.Context(), 1)
		require.NoError(t, err)
		require.Equal(t, uint64(Counter), start)
	}
}

// TestHolds checks that a store holds and lists these records, in this order,
// and no others, and that each can be written again under its revision.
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
	for i, want := range records {
		rest := slices.DeleteFunc(slices.Clone(records[i:]), func(r shortener.Record) bool { return r.Owner != want.Owner })
		var after shortener.Link
		if i > 0 {
			after = records[i-1].Link
		}
		page, err := store.List(ctx, want.Owner, after, len(records))
		require.NoError(t, err)
		require.Equal(t, rest, page)

		got, err := store.Get(ctx, want.Code)
		require.NoError(t, err)
		require.Equal(t, want, got)
		require.ErrorIs(t, store.Create(ctx, want), shortener.ErrExists)
		require.NoError(t, store.Swap(ctx, want.Revision, want))
	}
}

// TestDamage checks a store that holds V1, in which the records "revoked" and
// "shared" have been damaged. All must yield the rest, and then one error.
func TestDamage(t *testing.T, store shortener.Store) {
	t.Helper()
	ctx, copied := t.Context(), shortener.NewMemoryStore()
	_, err := store.Get(ctx, "shared")
	require.ErrorIs(t, err, shortener.ErrCorrupt)
	require.ErrorContains(t, err, `"shared"`)
	_, err = store.List(ctx, "", shortener.Link{}, len(V1()))
	require.ErrorIs(t, err, shortener.ErrCorrupt)

	var errs []error
	for _, err := range store.All(ctx) {
		errs = append(errs, err)
	}
	require.Len(t, errs, 4)
	require.NoError(t, errors.Join(errs[:3]...))
	require.ErrorContains(t, errs[3], "(and 1 more)")

	n, err := shortener.Copy(ctx, copied, store)
	require.ErrorIs(t, err, shortener.ErrCorrupt)
	require.Equal(t, 2, n)
}
