package boltstore

import (
	"bytes"
	"encoding/binary"
	"errors"
	"flag"
	"io"
	"log"
	"os"
	"slices"
	"strings"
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
			key, value := keyValue(r)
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

// The second version dropped a record and its key in the index in different commits.
func TestMigrationDropsStaleIndexKeys(t *testing.T) {
	path := fileOf(t, readFile(t, "testdata/v2-closed.db"))
	withBolt(t, path, func(tx *bolt.Tx) error {
		meta := tx.Bucket(metaBucket)
		d, err := getDigest(meta)
		require.NoError(t, err)
		last := encode(owned(119))
		d.remove(last.value)
		d.Commit = uint64(tx.ID())
		return errors.Join(tx.Bucket(linksBucket).Delete(last.key), putDigest(meta, d))
	})
	checkStore(t, open(t, path), ownedRecords(119))
}

// A commitLogger calls a function as bbolt begins and ends each commit.
type commitLogger struct {
	*bolt.DefaultLogger
	call func()
}

func (l commitLogger) Debugf(format string, _ ...any) {
	if strings.HasPrefix(format, "Committing") {
		l.call()
	}
}

// A kill leaves the file as a commit left it, and with any number of the next
// commit's pages. bbolt writes those in order, and the meta page last.
func TestMigrationKilledAtAnyPoint(t *testing.T) {
	t.Parallel()
	for name, want := range map[string][]shortener.Record{"v1.db": records(0, 40), "v2-killed.db": ownedRecords(120)} {
		path := fileOf(t, readFile(t, "testdata/"+name))
		var states [][]byte
		logger := commitLogger{&bolt.DefaultLogger{Logger: log.New(io.Discard, "", 0)}, func() { states = append(states, inUse(readFile(t, path))) }}
		db, err := bolt.Open(path, 0, &bolt.Options{Logger: logger, NoSync: true, NoFreelistSync: true})
		require.NoError(t, err)
		require.NoError(t, errors.Join(rebuild(db), db.Close()))
		require.GreaterOrEqual(t, len(states), 8)

		for commit := range slices.Chunk(states, 2) {
			before, after := commit[0], commit[1]
			killed := append(slices.Clone(before), make([]byte, len(after)-len(before))...)
			for id := metaPages; id <= len(after)/pageSize; id++ {
				at, n := id*pageSize, pageSize
				if at == len(after) {
					at, n = 0, metaPages*pageSize
				}
				if bytes.Equal(killed[at:][:n], after[at:][:n]) {
					continue
				}
				copy(killed[at:], after[at:][:n])
				if testing.Short() && at > 0 && id%4 > 0 {
					continue
				}
				s := openFast(t, fileOf(t, killed))
				checkStore(t, s, want)
				requireCounter(t, s, 1_000_000)
			}
		}
	}
}

func TestDamageInTheLogOfTheSecondVersion(t *testing.T) {
	data := readFile(t, "testdata/v2-killed.db")
	code, value := keyValue(owned(3)) // it overrules a sound record
	s := open(t, fileOf(t, bytes.ReplaceAll(data, value, flipped(value, ownerAt+10))))
	_, err := s.Get(t.Context(), string(code))
	require.ErrorIs(t, err, ErrCorrupt)
	rest, err := collect(t, s)
	require.ErrorIs(t, err, ErrCorrupt)
	require.Equal(t, slices.Delete(ownedRecords(120), 3, 4), rest)

	// If a key is damaged, any record may be out of date.
	key := append(binary.BigEndian.AppendUint64(nil, 3), code...)
	data = bytes.ReplaceAll(data, key, flipped(key, len(key)-1))
	path := fileOf(t, data)
	_, err = Open(path)
	require.ErrorIs(t, err, ErrCorrupt)
	require.Equal(t, data, readFile(t, path))
}

func FuzzDamageInTheSecondVersion(f *testing.F) {
	data := inUse(readFile(f, "testdata/v2-killed.db"))
	f.Add(uint32(5*pageSize+100), byte(1))
	f.Fuzz(func(t *testing.T, at uint32, flip byte) {
		damaged := slices.Clone(data)
		damaged[metaPages*pageSize+at%uint32(len(data)-metaPages*pageSize)] ^= flip
		s, err := Open(fileOf(t, damaged))
		if err != nil {
			require.ErrorIs(t, err, ErrCorrupt)
			return
		}
		defer s.Close()
		for _, want := range ownedRecords(120) {
			if got, err := s.Get(t.Context(), want.Code); !errors.Is(err, ErrCorrupt) {
				require.Equal(t, want, got)
			}
		}
	})
}

func TestIndexIsRebuiltAfterAnotherProgram(t *testing.T) {
	for name, change := range map[string]func(*bolt.Tx) error{
		"adds a record":    func(tx *bolt.Tx) error { return tx.Bucket(linksBucket).Put(keyValue(record(sampleRecords))) },
		"deletes a record": func(tx *bolt.Tx) error { return tx.Bucket(linksBucket).Delete([]byte(record(sampleRecords - 1).Code)) },
		"adds a bucket": func(tx *bolt.Tx) error {
			b, err := tx.CreateBucket([]byte("notes"))
			return errors.Join(err, b.Put([]byte("a"), []byte("b")))
		},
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

var update = flag.Bool("update", false, "write the golden file of this version")

func TestGoldenFile(t *testing.T) {
	const golden = "testdata/v3.db"
	if *update {
		s := open(t, tempPath(t))
		add(t, s, ownedRecords(40)...)
		_, err := s.Lease(t.Context(), 1_000_000)
		require.NoError(t, err)
		require.NoError(t, os.WriteFile(golden, backup(t, s), 0o600))
	}
	data := readFile(t, golden)
	s := open(t, fileOf(t, data))
	require.Equal(t, data, readFile(t, s.path), "it needs no migration")
	checkStore(t, s, ownedRecords(40))
	requireCounter(t, s, 1_000_000)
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
