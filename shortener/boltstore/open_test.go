package boltstore

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
	bolt "go.etcd.io/bbolt"
)

func TestOpenRefusals(t *testing.T) {
	path := tempPath(t)
	s := open(t, path)
	_, err := Open(path)
	require.EqualError(t, err, "boltstore: "+path+": the file is in use by another process")

	require.NoError(t, s.write(t.Context(), func(t *txn) error { return putNumber(t.meta, versionKey, 4) }))
	require.NoError(t, s.Close())
	_, err = Open(path)
	require.ErrorContains(t, err, "version 4")

	_, err = Open("")
	require.ErrorContains(t, err, "path is empty")
	_, err = Open(t.TempDir())
	require.ErrorContains(t, err, "is a folder")
	_, err = Open(filepath.Join(t.TempDir(), "missing", "links.db"))
	require.ErrorIs(t, err, os.ErrNotExist)
}

// A child process holds a read lock like this one, from its fork to its exec.
func TestOpenOutwaitsABriefReader(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		path := fileOf(t, sample(t))
		reader, err := openToRead(path)
		require.NoError(t, err)
		time.AfterFunc(5*lockWait, func() { _ = reader.Close() })
		open(t, path)
	})
}

func TestOpenLeavesOtherFilesAlone(t *testing.T) {
	path := tempPath(t)
	db, err := bolt.Open(path, 0o600, &bolt.Options{PageSize: pageSize})
	require.NoError(t, err)
	require.NoError(t, db.Update(func(tx *bolt.Tx) error { _, err := tx.CreateBucket([]byte("users")); return err }))
	require.NoError(t, db.Close())
	foreign, err := os.ReadFile(path)
	require.NoError(t, err)

	for _, data := range [][]byte{foreign, []byte("notes\n"), []byte(strings.Repeat("notes\n", 9000))} {
		require.NoError(t, os.WriteFile(path, data, 0o600))
		_, err = Open(path)
		require.ErrorIs(t, err, ErrCorrupt)
		after, err := os.ReadFile(path)
		require.NoError(t, err)
		require.Equal(t, data, after)
	}
}

func TestOpenRefusesAnEmptyFile(t *testing.T) {
	bare := tempPath(t) // as a compaction leaves it, if that is killed
	db, err := bolt.Open(bare, 0o600, nil)
	require.NoError(t, err)
	require.NoError(t, db.Close())
	for _, data := range [][]byte{{}, readFile(t, bare)} {
		path := fileOf(t, data)
		_, err := Open(path)
		require.ErrorIs(t, err, ErrCorrupt)
		require.ErrorContains(t, err, "restore a backup, or delete the file")
		require.Equal(t, data, readFile(t, path))
	}
}

func TestOpenLeavesOnePrivateFile(t *testing.T) {
	path := tempPath(t)
	open(t, path)
	files, err := os.ReadDir(filepath.Dir(path))
	require.NoError(t, err)
	require.Len(t, files, 1)
	info, err := files[0].Info()
	require.NoError(t, err)
	if runtime.GOOS != "windows" {
		require.EqualValues(t, 0o600, info.Mode())
	}
}
