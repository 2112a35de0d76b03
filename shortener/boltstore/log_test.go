package boltstore

import (
	"cmp"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	bolt "go.etcd.io/bbolt"

	"github.com/sysalgo/sysalgo/shortener"
)

var owners = []string{"", "a", "a\x00", "änne"}

// owned is record i with an owner, an edit, both or neither.
func owned(i int) shortener.Record {
	r := record(i)
	r.Owner = owners[i%len(owners)]
	if i%5 == 0 {
		r.Edited, r.Origin = r.Created.Add(time.Hour), ^uint64(2*i)
	}
	return r
}

// checkStore checks that an idle store has exactly these records, by every way
// of reading them, and that its index and its pages are in order.
func checkStore(t *testing.T, s *Store, want []shortener.Record) {
	t.Helper()
	want = slices.SortedFunc(slices.Values(want), func(a, b shortener.Record) int { return strings.Compare(a.Code, b.Code) })
	equal := func(want, got []shortener.Record, err error) {
		if err != nil || !slices.Equal(want, got) {
			require.NoError(t, err)
			require.Equal(t, want, got)
		}
	}
	all, err := collect(t, s)
	equal(want, all, err)
	keys := make(map[string]bool)
	for i, r := range want {
		got, err := s.Get(t.Context(), r.Code)
		equal(want[i:i+1], []shortener.Record{got}, err)
		keys[indexKey(r.Owner, r.Created.UnixMilli(), r.Code)] = true
	}

	slices.SortFunc(want, func(a, b shortener.Record) int {
		return cmp.Or(b.Created.Compare(a.Created), strings.Compare(b.Code, a.Code))
	})
	for _, owner := range owners {
		var after shortener.Link
		for page := range slices.Chunk(slices.DeleteFunc(slices.Clone(want), func(r shortener.Record) bool { return r.Owner != owner }), 7) {
			got, err := s.List(t.Context(), owner, after, 7)
			equal(page, got, err)
			after = page[len(page)-1].Link
		}
		got, err := s.List(t.Context(), owner, after, 7)
		equal(nil, got, err)
	}

	require.NoError(t, s.db.View(func(tx *bolt.Tx) error {
		for err := range tx.Check() {
			t.Error(err)
		}
		require.Equal(t, len(s.log.entries), tx.Bucket(logBucket).Stats().KeyN)
		return tx.Bucket(indexBucket).ForEach(func(key, _ []byte) error {
			if !keys[string(key)] {
				t.Errorf("the index has %q, and no record does", key)
			}
			return nil
		})
	}))
}

// Random writes go through many short rounds. Now and then the store is swept,
// closed, or carried on from the file as a crash would leave it.
func TestAgainstAMap(t *testing.T) {
	t.Parallel()
	ctx, rng, model := t.Context(), rand.New(rand.NewPCG(1, 2)), make(map[string]shortener.Record)
	var s *Store
	start := func(path string) {
		s = openFast(t, path)
		s.log.roundBytes = 2 << 10
	}
	start(tempPath(t))
	midRound := 0
	for step := range 1500 {
		r := owned(rng.IntN(1000))
		r.Code, r.Revision, r.Created = record(rng.IntN(80)).Code, rng.Uint64(), record(rng.IntN(4)).Created
		if old, ok := model[r.Code]; !ok {
			require.NoError(t, s.Create(ctx, r))
		} else {
			if rng.IntN(2) == 0 {
				r.Owner, r.Created = old.Owner, old.Created
			}
			require.ErrorIs(t, s.Create(ctx, r), shortener.ErrExists)
			require.NoError(t, s.Swap(ctx, old.Revision, r))
		}
		model[r.Code] = r
		if step%20 > 0 {
			continue
		}
		if len(s.log.round.entries) > 0 {
			midRound++
		}
		require.Less(t, s.log.bytes, 4*s.log.roundBytes)
		switch rng.IntN(8) {
		case 0:
			before, now := len(model), record(rng.IntN(500)).KeepUntil
			maps.DeleteFunc(model, func(_ string, r shortener.Record) bool { return !r.KeepUntil.After(now) })
			dropped, err := s.Sweep(ctx, now)
			require.NoError(t, err)
			require.Equal(t, before-len(model), dropped)
		case 1:
			require.NoError(t, s.Close())
			start(s.path)
			require.Empty(t, s.log.entries)
		case 2:
			start(fileOf(t, readFile(t, s.path)))
		}
		checkStore(t, s, slices.Collect(maps.Values(model)))
	}
	require.Greater(t, midRound, 20)
}

// A program may be killed, or exit without Close, long before a round would end.
func TestLogStaysShortIfTheStoreIsNeverClosed(t *testing.T) {
	t.Parallel()
	const each = roundBytes / 4 / shortener.MaxURLBytes
	path, url := tempPath(t), strings.Repeat("x", shortener.MaxURLBytes)
	var want []shortener.Record
	for range 12 {
		s := openFast(t, path)
		for range each {
			r := owned(len(want))
			r.URL = url
			require.NoError(t, s.Create(t.Context(), r))
			want = append(want, r)
		}
		require.Less(t, s.log.bytes, 2*roundBytes+4*s.log.stepBytes())
		require.NoError(t, s.release())
	}
	checkStore(t, open(t, path), want)
}

// A round ends part of the way through a step, and what is left over must not add up.
func TestLogStaysShortOverManyRounds(t *testing.T) {
	t.Parallel()
	s, rng := openFast(t, tempPath(t)), rand.New(rand.NewPCG(1, 2))
	s.log.roundBytes = 4 << 10
	for n := 0; n < 4000; {
		group := records(n, n+1+rng.IntN(16))
		add(t, s, group...)
		n += len(group)
		require.Less(t, s.log.bytes, 3*s.log.roundBytes, "after %d records", n)
	}
}

func FuzzEntry(f *testing.F) {
	e := newEntry(encode(owned(5)))
	f.Add(e.logKey(), seal(e.logKey(), e.value))
	f.Fuzz(func(t *testing.T, key, value []byte) {
		e, err := parseEntry(key, value)
		if err != nil {
			require.ErrorIs(t, err, ErrCorrupt)
			return
		}
		require.Equal(t, key, e.logKey())
		_, err = e.body()
		require.Equal(t, err != nil, e.indexKey == "")
	})
}
