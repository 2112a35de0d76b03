//go:build !windows

// Windows does not let an open file be deleted, replaced or cut.

package boltstore

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestFileThatHasGone(t *testing.T) {
	for name, c := range map[string]struct {
		remove func(path string) error
		want   string
	}{
		"deleted":  {os.Remove, "deleted or moved"},
		"moved":    {func(path string) error { return os.Rename(path, path+".old") }, "deleted or moved"},
		"replaced": {func(path string) error { return os.Rename(fileOf(t, readFile(t, path)), path) }, "replaced"},
	} {
		t.Run(name, func(t *testing.T) {
			ctx, s := t.Context(), openFast(t, tempPath(t))
			add(t, s, records(0, 5)...)
			require.NoError(t, s.Ping(ctx))
			require.NoError(t, c.remove(s.path))
			require.ErrorContains(t, s.Ping(ctx), c.want)
			require.ErrorContains(t, s.Create(ctx, record(5)), c.want)
			require.ErrorContains(t, s.Swap(ctx, record(0).Revision, record(0)), c.want)
			_, err := s.Lease(ctx, 1)
			require.ErrorContains(t, err, c.want)

			require.Equal(t, 5, countRecords(t, s))
			require.Equal(t, 5, countRecords(t, open(t, fileOf(t, backup(t, s)))))
		})
	}
}

func TestFileDeletedDuringACommit(t *testing.T) {
	s := open(t, tempPath(t))
	require.ErrorContains(t, s.write(t.Context(), func(*txn) error { return os.Remove(s.path) }), "deleted")
}

func TestFileOverwrittenWhileOpen(t *testing.T) {
	twin := openFast(t, tempPath(t))
	add(t, twin, record(7))
	add(t, twin, record(8))
	for name, other := range map[string]func(earlier []byte) []byte{
		"its own backup":               func(earlier []byte) []byte { return earlier },
		"another with as many commits": func([]byte) []byte { return readFile(t, twin.path) },
	} {
		t.Run(name, func(t *testing.T) {
			s := openFast(t, tempPath(t))
			add(t, s, record(0))
			data := other(backup(t, s))
			add(t, s, record(1))
			require.NoError(t, os.WriteFile(s.path, data, 0o600))
			require.ErrorContains(t, s.Create(t.Context(), record(2)), "overwritten")
			_, err := s.Get(t.Context(), record(1).Code)
			require.ErrorIs(t, err, ErrCorrupt)
			require.NoError(t, s.Close())
			require.Equal(t, data, readFile(t, s.path))
		})
	}
}

func TestPingNoticesARestoreOverTheOpenFile(t *testing.T) {
	s := openFast(t, tempPath(t))
	earlier := backup(t, s)
	add(t, s, record(0))
	overwrite(t, s.path, earlier)
	require.ErrorIs(t, s.Ping(t.Context()), ErrCorrupt)
}

func TestFileCutWhileOpen(t *testing.T) {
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

func TestRelativePathOutlastsChdir(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.MkdirAll(filepath.Join(dir, "a", "b"), 0o700))
	require.NoError(t, os.Symlink(filepath.Join(dir, "a", "b"), filepath.Join(dir, "link")))
	t.Chdir(filepath.Join(dir, "link"))
	s := open(t, "../links.db")
	t.Chdir(t.TempDir())
	require.NoError(t, s.Create(t.Context(), record(0)))
	require.FileExists(t, filepath.Join(dir, "a", "links.db"))
}
