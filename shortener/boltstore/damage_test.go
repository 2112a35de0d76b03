package boltstore

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/shortener"
)

const sampleRecords = 120

var sampled = records(0, sampleRecords+1)

// sample returns the pages in use of a file with a branch and several leaves.
// Its last commit changes record 0, so going back one commit shows.
func sample(tb testing.TB) []byte {
	tb.Helper()
	path := tempPath(tb)
	s := open(tb, path)
	fill(tb, s, sampleRecords)
	stale := record(0)
	stale.URL = "https://example.com/stale"
	require.NoError(tb, s.Swap(tb.Context(), stale.Revision, stale))
	require.NoError(tb, s.Swap(tb.Context(), stale.Revision, record(0)))
	require.NoError(tb, s.Close())
	return inUse(readFile(tb, path))
}

// A bbolt file starts with two meta pages. Each has the number of pages in use.
const metaPages, pagesInUseAt = 2, 56

// inUse cuts off the pages that a file has not yet used.
func inUse(data []byte) []byte {
	first, second := binary.NativeEndian.Uint64(data[pagesInUseAt:]), binary.NativeEndian.Uint64(data[pageSize+pagesInUseAt:])
	return data[:max(first, second)*pageSize]
}

// survive opens a damaged sample. Every call must give the right answer or
// ErrCorrupt. It reports whether any gave ErrCorrupt.
func survive(t *testing.T, path string, data []byte, write bool) (noticed bool) {
	t.Helper()
	overwrite(t, path, data)
	sound := func(err error) bool {
		if err != nil && !errors.Is(err, ErrCorrupt) {
			t.Fatalf("got %v, want ErrCorrupt", err)
		}
		noticed = noticed || err != nil
		return err == nil
	}
	s, err := Open(path)
	if !sound(err) {
		return true
	}
	defer s.Close()
	s.db.NoSync = true
	if write {
		sound(s.Create(t.Context(), record(sampleRecords)))
	}
	for _, want := range sampled[:sampleRecords] {
		if got, err := s.Get(t.Context(), want.Code); sound(err) && got != want {
			t.Fatalf("got %v, want %v", got, want)
		}
	}
	all, err := collect(t, s)
	if sound(err) && len(all) < sampleRecords {
		t.Fatalf("All has only %d records", len(all))
	}
	listed, err := s.List(t.Context(), "", shortener.Link{}, 2*sampleRecords)
	if sound(err) && len(listed) < len(all) {
		t.Fatalf("List has only %d of %d records", len(listed), len(all))
	}
	for _, got := range append(all, listed...) {
		if i := int(^got.Revision); i < 0 || i > sampleRecords || got != sampled[i] {
			t.Fatalf("got %v, which was never stored", got)
		}
	}
	return noticed
}

func TestFlippedBits(t *testing.T) {
	t.Parallel()
	data, path := sample(t), tempPath(t)
	require.False(t, survive(t, path, data, true))
	rng := rand.New(rand.NewPCG(1, 2))
	noticed := 0
	for i := range rounds(600) {
		// Pages start with their structure, so aim most flips there.
		at := rng.IntN(len(data)/pageSize)*pageSize + rng.IntN([]int{32, 400, pageSize}[i%3])
		damaged := slices.Clone(data)
		damaged[at] ^= 1 << rng.IntN(8)
		if survive(t, path, damaged, i%20 == 0) {
			noticed++
		}
	}
	require.Greater(t, noticed, rounds(200))
}

func TestLostPages(t *testing.T) {
	t.Parallel()
	data, path := sample(t), tempPath(t)
	for at := 0; at < len(data); at += pageSize {
		require.True(t, survive(t, path, data[:at+100], true), "cut at %d", at)
		for _, fill := range []byte{0, 0xff} {
			damaged := slices.Clone(data)
			copy(damaged[at:], slices.Repeat([]byte{fill}, pageSize))
			survive(t, path, damaged, true)
		}
	}
}

// A backup has no free list, as a file has after a crash.
func TestFlippedBitsInABackup(t *testing.T) {
	t.Parallel()
	s, path := openFast(t, tempPath(t)), tempPath(t)
	fill(t, s, sampleRecords)
	data, rng := backup(t, s), rand.New(rand.NewPCG(3, 4))
	require.False(t, survive(t, path, data, true))
	for range rounds(100) {
		damaged := slices.Clone(data)
		damaged[rng.IntN(len(data))] ^= 1 << rng.IntN(8)
		survive(t, path, damaged, true)
	}
}

func flipped(b []byte, at int) []byte {
	b = slices.Clone(b)
	b[at] ^= 0x40
	return b
}

func TestOneDamagedRecordStopsNothing(t *testing.T) {
	t.Parallel()
	const n, bad = 3 * batchRecords, batchRecords + 1 // where a scan must find its place again
	s := openFast(t, tempPath(t))
	add(t, s, records(0, n)...)
	whole := backup(t, s)
	key, value := keyValue(record(bad))
	both := slices.Concat(key, value)
	for name, data := range map[string][]byte{
		"URL":        bytes.ReplaceAll(whole, value, flipped(value, plainURLAt)),
		"checksum":   bytes.ReplaceAll(whole, value, flipped(value, len(value)-1)),
		"lower key":  bytes.ReplaceAll(whole, both, flipped(both, 0)),
		"higher key": bytes.ReplaceAll(whole, both, flipped(both, 1)),
	} {
		t.Run(name, func(t *testing.T) {
			path := fileOf(t, data)
			for range 2 { // the second time after a clean close
				s := openFast(t, path)
				_, err := s.Get(t.Context(), string(key))
				require.ErrorIs(t, err, ErrCorrupt)
				got, err := collect(t, s)
				require.ErrorIs(t, err, ErrCorrupt)
				require.True(t, slices.Equal(append(records(0, bad), records(bad+1, n)...), got))
				require.NoError(t, s.Close())
			}

			s := openFast(t, fileOf(t, backup(t, open(t, path))))
			copied, err := shortener.Copy(t.Context(), shortener.NewMemoryStore(), s)
			require.ErrorIs(t, err, ErrCorrupt)
			require.Equal(t, n-1, copied)
			dropped, err := s.Sweep(t.Context(), record(n).KeepUntil)
			require.ErrorIs(t, err, ErrCorrupt)
			left, _ := collect(t, s)
			require.Equal(t, n-1, dropped)
			require.Empty(t, left)
		})
	}
}

// Open has had no chance to put these keys in order.
func TestKeyDamagedWhileOpen(t *testing.T) {
	t.Parallel()
	const n = 2 * batchRecords
	s := openFast(t, tempPath(t))
	fill(t, s, n)
	for bad := batchRecords - 3; bad < batchRecords+12; bad++ {
		for at := range 2 { // lower, and higher
			both := slices.Concat(keyValue(record(bad)))
			damage(t, s, both, flipped(both, at))
			got, err := collect(t, s)
			require.ErrorIs(t, err, ErrCorrupt)
			require.True(t, slices.Equal(append(records(0, bad), records(bad+1, n)...), got))
			_, err = s.Get(t.Context(), record(bad).Code)
			require.ErrorIs(t, err, ErrCorrupt)
			damage(t, s, flipped(both, at), both)
		}
	}
}

func FuzzDamage(f *testing.F) {
	data := sample(f)
	f.Add(uint32(20), byte(1))
	f.Add(uint32(5*pageSize+10), byte(0xff))
	f.Fuzz(func(t *testing.T, at uint32, flip byte) {
		damaged := slices.Clone(data)
		damaged[at%uint32(len(data))] ^= flip
		survive(t, tempPath(t), damaged, true)
	})
}
