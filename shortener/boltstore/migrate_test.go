package boltstore

import (
	"flag"
	"os"
	"testing"

	"github.com/stretchr/testify/require"
	bolt "go.etcd.io/bbolt"

	"github.com/sysalgo/sysalgo/shortener"
)

// withBolt makes a commit to a file as another program would.
func withBolt(t *testing.T, path string, f func(*bolt.Tx) error) {
	t.Helper()
	db, err := bolt.Open(path, 0, nil)
	require.NoError(t, err)
	require.NoError(t, db.Update(f))
	require.NoError(t, db.Close())
}

func requireCounter(t *testing.T, s *Store, want uint64) {
	t.Helper()
	start, err := s.Lease(t.Context(), 1)
	require.NoError(t, err)
	require.Equal(t, want, start)
}

func TestGoldenFileOfTheFirstRelease(t *testing.T) {
	path := fileOf(t, readFile(t, "testdata/v1.db"))
	withBolt(t, path, func(tx *bolt.Tx) error {
		for _, r := range records(0, 40) {
			key, value := encode(r)
			require.Equal(t, tx.Bucket(linksBucket).Get(key), value, "a record with no owner and no edit keeps its bytes")
		}
		return nil
	})

	path = fileOf(t, readFile(t, "testdata/v1.db"))
	s := open(t, path)
	checkStore(t, s, records(0, 40))
	requireCounter(t, s, 1_000_000)
	require.NoError(t, s.Create(t.Context(), owned(45)))
	require.NoError(t, s.Close())
	checkStore(t, open(t, path), append(records(0, 40), owned(45)))
}

var update = flag.Bool("update", false, "write the golden file of this version")

// The file is a backup. Its log has new records, and one that overrules another.
func TestGoldenFile(t *testing.T) {
	const golden = "testdata/v2.db"
	var want []shortener.Record
	for i := range 40 {
		want = append(want, owned(i))
	}
	if *update {
		s := open(t, tempPath(t))
		add(t, s, record(5))
		add(t, s, want[:5]...)
		add(t, s, want[6:30]...)
		require.NoError(t, s.fileLog(t.Context()))
		require.NoError(t, s.Swap(t.Context(), want[5].Revision, want[5]))
		add(t, s, want[30:]...)
		_, err := s.Lease(t.Context(), 1_000_000)
		require.NoError(t, err)
		require.NoError(t, os.WriteFile(golden, backup(t, s), 0o600))
	}
	s := open(t, fileOf(t, readFile(t, golden)))
	require.Len(t, s.log.entries, 11)
	checkStore(t, s, want)
	requireCounter(t, s, 1_000_000)
}

func TestIndexIsRebuiltAfterAnotherProgram(t *testing.T) {
	for name, change := range map[string]func(*bolt.Tx) error{
		"adds a record":     func(tx *bolt.Tx) error { return tx.Bucket(linksBucket).Put(encode(record(sampleRecords))) },
		"deletes a record":  func(tx *bolt.Tx) error { return tx.Bucket(linksBucket).Delete([]byte(record(sampleRecords - 1).Code)) },
		"deletes the index": func(tx *bolt.Tx) error { return tx.DeleteBucket(indexBucket) },
	} {
		t.Run(name, func(t *testing.T) {
			path, n := fileOf(t, sample(t)), 0
			withBolt(t, path, change)
			withBolt(t, path, func(tx *bolt.Tx) error { n = tx.Bucket(linksBucket).Stats().KeyN; return nil })
			s := open(t, path)
			checkStore(t, s, records(0, n))
			require.Equal(t, n, countRecords(t, open(t, fileOf(t, backup(t, s)))))
		})
	}
}

// Compacting is how a file is made smaller. It renumbers every page and commit.
func TestCompactedFile(t *testing.T) {
	path := tempPath(t)
	src, err := bolt.Open(fileOf(t, sample(t)), 0, nil)
	require.NoError(t, err)
	defer src.Close()
	dst, err := bolt.Open(path, 0o600, &bolt.Options{PageSize: pageSize})
	require.NoError(t, err)
	require.NoError(t, bolt.Compact(dst, src, 0))
	require.NoError(t, dst.Close())
	checkStore(t, open(t, path), records(0, sampleRecords))
}
