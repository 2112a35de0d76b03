package boltstore

import (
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

// ownedRecords returns the first n of owned.
func ownedRecords(n int) (rs []shortener.Record) {
	for i := range n {
		rs = append(rs, owned(i))
	}
	return rs
}

// The second release wrote these. The logs hold new records, and edits,
// revocations and changes of owner, of filed records and of logged ones.
func TestGoldenFilesOfTheSecondRelease(t *testing.T) {
	for name, c := range map[string]struct{ records, logged int }{
		"v2.db":        {40, 11}, // a backup
		"v2-killed.db": {120, 64},
		"v2-closed.db": {120, 0}, // the same writes; Close filed the log
	} {
		t.Run(name, func(t *testing.T) {
			data := readFile(t, "testdata/"+name)
			withFreeList := fileOf(t, data) // as Close left a file whose log it had no room to file
			withBolt(t, withFreeList, func(tx *bolt.Tx) error {
				require.Equal(t, c.logged, tx.Bucket(logBucket).Stats().KeyN)
				return nil
			})
			for _, path := range []string{fileOf(t, data), withFreeList} {
				s := open(t, path)
				checkStore(t, s, ownedRecords(c.records))
				requireCounter(t, s, 1_000_000)
				require.NoError(t, s.Create(t.Context(), owned(c.records)))
				require.NoError(t, s.Close())
				checkStore(t, open(t, path), ownedRecords(c.records+1))
			}
		})
	}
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

// Compacting is how a file is made smaller. It renumbers every page and commit,
// and takes the page size of the machine.
func TestCompactedFile(t *testing.T) {
	t.Parallel()
	src, err := bolt.Open(fileOf(t, sample(t)), 0, nil)
	require.NoError(t, err)
	defer src.Close()
	for _, size := range []int{1 << 10, 4 << 10, 16 << 10, 64 << 10, 256 << 10} {
		path := tempPath(t)
		dst, err := bolt.Open(path, 0o600, &bolt.Options{PageSize: size})
		require.NoError(t, err)
		require.NoError(t, bolt.Compact(dst, src, 0))
		require.NoError(t, dst.Close())
		s := open(t, path)
		require.NoError(t, s.Create(t.Context(), record(sampleRecords)))
		checkStore(t, s, sampled)

		data := backup(t, s)
		checkStore(t, open(t, fileOf(t, data)), sampled)
		clear(data[:size]) // now only the second header has the size
		checkStore(t, open(t, fileOf(t, data)), sampled)
	}
}
