package boltstore

import (
	"errors"
	"math/rand/v2"
	"os"
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	bolt "go.etcd.io/bbolt"
)

const sampleRecords = 120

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
	var size int64
	require.NoError(tb, s.db.View(func(tx *bolt.Tx) error { size = tx.Size(); return nil }))
	require.NoError(tb, s.Close())
	data, err := os.ReadFile(path)
	require.NoError(tb, err)
	return data[:size]
}

// survive opens a damaged sample. Every call must give the right answer or
// ErrCorrupt. It reports whether any gave ErrCorrupt.
func survive(t *testing.T, path string, data []byte, write bool) (noticed bool) {
	t.Helper()
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o600) // emptying it first is far slower
	require.NoError(t, err)
	_, err = file.Write(data)
	require.NoError(t, errors.Join(err, file.Truncate(int64(len(data))), file.Close()))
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
	if write {
		sound(s.Create(t.Context(), record(sampleRecords)))
	}
	for i := range sampleRecords {
		want := record(i)
		if got, err := s.Get(t.Context(), want.Code); sound(err) && got != want {
			t.Fatalf("got %v, want %v", got, want)
		}
	}
	n := 0
	for got, err := range s.All(t.Context()) {
		if sound(err) && got != record(n) {
			t.Fatalf("got %v, want %v", got, record(n))
		}
		n++
	}
	return noticed
}

func TestFlippedBits(t *testing.T) {
	data, path := sample(t), tempPath(t)
	require.False(t, survive(t, path, data, true))
	rng := rand.New(rand.NewPCG(1, 2))
	noticed := 0
	for i := range 600 {
		// Pages start with their structure, so aim most flips there.
		at := rng.IntN(len(data)/pageSize)*pageSize + rng.IntN([]int{32, 400, pageSize}[i%3])
		damaged := slices.Clone(data)
		damaged[at] ^= 1 << rng.IntN(8)
		if survive(t, path, damaged, i%20 == 0) {
			noticed++
		}
	}
	require.Greater(t, noticed, 200)
}

func TestLostPages(t *testing.T) {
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

func TestLoopInTheTree(t *testing.T) {
	data := sample(t)
	for id := range len(data) / pageSize {
		if page := data[id*pageSize:]; native.Uint16(page[8:]) == branchPage {
			native.PutUint64(page[pageHead+16+8:], uint64(id))
		}
	}
	require.True(t, survive(t, tempPath(t), data, false))
}

func TestFileCutWhileOpen(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows does not let a mapped file be cut")
	}
	for _, size := range []int64{2 * pageSize, 0} {
		path := tempPath(t)
		s := open(t, path)
		fill(t, s, sampleRecords)
		require.NoError(t, os.Truncate(path, size))
		for range 2 {
			_, err := s.Get(t.Context(), record(5).Code)
			require.ErrorIs(t, err, ErrCorrupt)
			require.ErrorIs(t, s.Create(t.Context(), record(sampleRecords)), ErrCorrupt)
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

func FuzzRecord(f *testing.F) {
	key, value := encode(record(1))
	f.Add(key, value)
	f.Fuzz(func(t *testing.T, key, value []byte) {
		if _, err := unseal(key, value, headBytes); err != nil {
			value = seal(key, slices.Clone(value))
		}
		body, err := unseal(key, value, headBytes)
		if len(value) < headBytes+sumBytes {
			require.ErrorIs(t, err, ErrCorrupt)
			return
		}
		require.NoError(t, err)
		r := decode(string(key), body)
		_, again := encode(r)
		require.Equal(t, r, decode(string(key), again[:len(again)-sumBytes]))
	})
}
