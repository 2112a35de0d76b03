package boltstore

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func backup(t *testing.T, s *Store) []byte {
	t.Helper()
	var b bytes.Buffer
	n, err := s.WriteTo(&b)
	require.NoError(t, err)
	require.EqualValues(t, b.Len(), n)
	return b.Bytes()
}

// fileOf returns the path of a new file that holds data.
func fileOf(t *testing.T, data []byte) string {
	t.Helper()
	path := tempPath(t)
	require.NoError(t, os.WriteFile(path, data, 0o600))
	return path
}

// countRecords checks that s holds the records from 0 on, and counts them.
func countRecords(t *testing.T, s *Store) (n int) {
	t.Helper()
	for r, err := range s.All(t.Context()) {
		if err != nil || r != record(n) {
			t.Fatalf("got %v and %v, want %v", r, err, record(n))
		}
		n++
	}
	return n
}

func TestBackupAmongWrites(t *testing.T) {
	t.Parallel()
	n := max(20, rounds(60))
	path := tempPath(t)
	s := open(t, path)
	var written atomic.Int64
	var writer sync.WaitGroup
	defer writer.Wait()
	writer.Go(func() {
		for i := range n {
			assert.NoError(t, s.Create(t.Context(), record(i)))
			written.Add(1)
		}
	})
	for before := 0; before < n; {
		before = int(written.Load())
		require.GreaterOrEqual(t, countRecords(t, open(t, fileOf(t, backup(t, s)))), before)
	}
	files, err := os.ReadDir(filepath.Dir(path))
	require.NoError(t, err)
	require.Len(t, files, 1)
}

func TestStalledBackupHoldsNothingUp(t *testing.T) {
	s := openFast(t, tempPath(t))
	fill(t, s, 10)
	r, w := io.Pipe()
	go func() {
		_, err := s.WriteTo(w)
		w.CloseWithError(err)
	}()
	start := make([]byte, 1)
	_, err := io.ReadFull(r, start)
	require.NoError(t, err)

	for i := 10; i < 40; i++ { // so that the file outgrows its mapping
		long := record(i)
		long.URL += strings.Repeat("x", 8000)
		require.NoError(t, s.Create(t.Context(), long))
	}
	require.NoError(t, s.Close())

	rest, err := io.ReadAll(r)
	require.NoError(t, err)
	require.Equal(t, 10, countRecords(t, open(t, fileOf(t, append(start, rest...)))))
}

// damage changes bytes of the file under an open store.
func damage(t *testing.T, s *Store, from, to []byte) {
	t.Helper()
	data := readFile(t, s.path)
	require.True(t, bytes.Contains(data, from))
	file, err := os.OpenFile(s.path, os.O_WRONLY, 0)
	require.NoError(t, err)
	_, err = file.Write(bytes.ReplaceAll(data, from, to))
	require.NoError(t, errors.Join(err, file.Close()))
}

func TestNoBackupThatOpenWouldRefuse(t *testing.T) {
	for _, key := range [][]byte{versionKey, digestKey} {
		s := openFast(t, tempPath(t))
		fill(t, s, 3)
		damage(t, s, key, flipped(key, len(key)-1))
		n, err := s.WriteTo(io.Discard)
		require.ErrorIs(t, err, ErrCorrupt)
		require.Zero(t, n)
	}
}

func TestBackupFailures(t *testing.T) {
	s := open(t, tempPath(t))
	r, w := io.Pipe()
	require.NoError(t, r.Close())
	_, err := s.WriteTo(w)
	require.ErrorIs(t, err, io.ErrClosedPipe)

	require.NoError(t, s.Close())
	n, err := s.WriteTo(io.Discard)
	require.Error(t, err)
	require.Zero(t, n)
}
