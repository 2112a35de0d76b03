package boltstore

import (
	"bytes"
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
		keys[string(indexKey(r.Owner, r.Created.UnixMilli(), r.Code))] = true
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
		require.Nil(t, tx.Bucket(logBucket))
		return tx.Bucket(indexBucket).ForEach(func(key, _ []byte) error {
			if !keys[string(key)] {
				t.Errorf("the index has %q, and no record does", key)
			}
			return nil
		})
	}))
}

// Writes are random. Now and then the store is swept, closed, or
// carried on from the file as a crash would leave it.
func TestAgainstAMap(t *testing.T) {
	t.Parallel()
	ctx, rng, model := t.Context(), rand.New(rand.NewPCG(1, 2)), make(map[string]shortener.Record)
	s := openFast(t, tempPath(t))
	for step := range max(500, rounds(1500)) {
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
		switch rng.IntN(8) {
		case 0:
			before, now := len(model), record(rng.IntN(500)).KeepUntil
			maps.DeleteFunc(model, func(_ string, r shortener.Record) bool { return !r.KeepUntil.After(now) })
			dropped, err := s.Sweep(ctx, now)
			require.NoError(t, err)
			require.Equal(t, before-len(model), dropped)
		case 1:
			require.NoError(t, s.Close())
			s = openFast(t, s.path)
		case 2:
			s = openFast(t, fileOf(t, readFile(t, s.path)))
		}
		checkStore(t, s, slices.Collect(maps.Values(model)))
	}
}

// A key of the index is damaged, so a sweep cannot find it to delete it.
func TestDamagedIndexIsRebuiltOnceAWriteMeetsIt(t *testing.T) {
	key := indexKey("", record(0).Created.UnixMilli(), record(0).Code)
	s := openFast(t, fileOf(t, bytes.ReplaceAll(sample(t), key, flipped(key, len(key)-1))))
	_, err := s.List(t.Context(), "", shortener.Link{}, sampleRecords)
	require.ErrorIs(t, err, ErrCorrupt)
	_, err = s.Sweep(t.Context(), record(0).KeepUntil)
	require.NoError(t, err)
	require.NoError(t, s.Close())
	checkStore(t, open(t, s.path), records(1, sampleRecords))
}
