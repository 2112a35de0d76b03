package boltstore

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	bolt "go.etcd.io/bbolt"

	"github.com/sysalgo/sysalgo/shortener"
)

// tornCopies makes commits of a few records each. After each it opens copies
// that have the headers of an earlier one. They must be refused, or have every
// record of that time. About one in thirty passes a check of the pages alone.
func tornCopies(t *testing.T, path string, commit func([]shortener.Record)) {
	t.Helper()
	const first, commits, most = 400, 60, 8
	rng, all, copyPath := rand.New(rand.NewPCG(1, 2)), records(0, first+commits*most), tempPath(t)
	rng.Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
	commit(all[:first])
	var headers [][]byte
	var counts []int
	n, refused := first, 0
	for now := range max(20, rounds(commits)) {
		more := 1 + rng.IntN(most)
		commit(all[n:][:more])
		n += more
		counts = append(counts, n)
		data := inUse(readFile(t, path))
		headers = append(headers, slices.Clone(data[:metaPages*pageSize]))
		for then := max(0, now-11); then <= now-2; then++ {
			copy(data, headers[then])
			overwrite(t, copyPath, data)
			s, err := Open(copyPath)
			if errors.Is(err, ErrCorrupt) {
				refused++
				continue
			}
			require.NoError(t, err)
			s.db.NoSync = true
			for _, want := range all[:counts[then]] {
				if got, err := s.Get(t.Context(), want.Code); got != want {
					t.Fatalf("headers of commit %d on pages of %d: %s: %v", then, now, want.Code, err)
				}
			}
			require.NoError(t, s.Close())
		}
	}
	require.NotZero(t, refused)
}

func TestTornCopy(t *testing.T) {
	t.Parallel()
	s := openFast(t, tempPath(t))
	tornCopies(t, s.path, func(rs []shortener.Record) { add(t, s, rs...) })
}

func TestTornCopyOfTheFirstVersion(t *testing.T) {
	t.Parallel()
	path := fileOf(t, readFile(t, "testdata/v1.db"))
	db, err := bolt.Open(path, 0, &bolt.Options{NoSync: true, FreelistType: bolt.FreelistMapType})
	require.NoError(t, err)
	defer db.Close()
	tornCopies(t, path, func(rs []shortener.Record) {
		require.NoError(t, db.Update(func(tx *bolt.Tx) (err error) {
			for _, r := range rs {
				err = errors.Join(err, tx.Bucket(linksBucket).Put(keyValue(r)))
			}
			return err
		}))
	})
}

// One leaf from a later commit leaves a tree that is well formed and in order.
func TestOneLeafFromAnotherMoment(t *testing.T) {
	key, value := keyValue(record(50))
	later := record(50)
	later.Revoked = true
	_, laterValue := keyValue(later)
	_, err := Open(fileOf(t, bytes.ReplaceAll(sample(t), slices.Concat(key, value), slices.Concat(key, laterValue))))
	require.ErrorIs(t, err, ErrCorrupt)
	require.ErrorContains(t, err, "different moments")
}

// A power cut stops the write of a header at any byte. The commit was not
// acknowledged, so the store may open with or without it.
func TestTornHeader(t *testing.T) {
	t.Parallel()
	s := openFast(t, tempPath(t))
	fill(t, s, 30)
	for n := 30; n < 32; n++ { // each header in turn
		before := readFile(t, s.path)
		add(t, s, record(n))
		after, at := readFile(t, s.path), int(s.lastCommit%metaPages)*pageSize
		for _, rest := range [][]byte{before[at:][:pageSize], make([]byte, pageSize)} {
			for _, written := range []int{0, 40, 70, 76} {
				data := slices.Clone(after)
				copy(data[at+written:], rest[written:])
				path := fileOf(t, data)
				torn := openFast(t, path)
				require.Equal(t, n, countRecords(t, torn))
				require.NoError(t, torn.Create(t.Context(), record(n)))
				checkStore(t, torn, records(0, n+1)) // that commit has mended the header
				require.NoError(t, torn.Close())
				require.Equal(t, n+1, countRecords(t, openFast(t, path)))
			}
		}
	}
}

func TestEitherHeaderOfAClosedFileIsEnough(t *testing.T) {
	whole := sample(t)
	for id := range metaPages {
		data := slices.Clone(whole)
		clear(data[id*pageSize:][:pageSize])
		require.Equal(t, sampleRecords, countRecords(t, open(t, fileOf(t, data))))
	}
	clear(whole[:metaPages*pageSize])
	_, err := Open(fileOf(t, whole))
	require.ErrorIs(t, err, ErrCorrupt)
}

// overwrite gives a file new contents. Emptying it first would be far slower.
func overwrite(t *testing.T, path string, data []byte) {
	t.Helper()
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o600)
	require.NoError(t, err)
	_, err = file.Write(data)
	require.NoError(t, errors.Join(err, file.Truncate(int64(len(data))), file.Close()))
}
