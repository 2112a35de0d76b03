package boltstore

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
	bolt "go.etcd.io/bbolt"

	"github.com/sysalgo/sysalgo/shortener"
)

// A limit on the size of files stands in for a full disk: the kernel refuses
// to let a file grow. It holds for the whole process, so each test takes its own.
func limitSpace(t *testing.T, bytes uint64) (freeSpace func()) {
	t.Helper()
	var limit syscall.Rlimit
	require.NoError(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &limit))
	require.NoError(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: bytes, Max: limit.Max}))
	freeSpace = func() { require.NoError(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &limit)) }
	t.Cleanup(freeSpace)
	return freeSpace
}

// inOwnProcess runs the test again in a new process, unless this is that process.
func inOwnProcess(t *testing.T) bool {
	t.Helper()
	if os.Getenv("BOLTSTORE_TEST_CHILD") != "" {
		return true
	}
	if testing.Short() {
		t.Skip("it starts a process")
	}
	t.Parallel()
	cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.v", "-test.run=^"+t.Name()+"$")
	cmd.Env = append(os.Environ(), "BOLTSTORE_TEST_CHILD=1")
	output, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", output)
	require.Contains(t, string(output), "--- PASS: "+t.Name())
	return false
}

func TestFirstOpenOnAFullDisk(t *testing.T) {
	if !inOwnProcess(t) {
		return
	}
	for _, space := range []uint64{0, 100, 5000, 3 * pageSize, 4 * pageSize, 5 * pageSize} {
		path, link := tempPath(t), tempPath(t)
		require.NoError(t, os.Symlink(path, link))
		freeSpace := limitSpace(t, space)
		_, err := Open(path)
		_, errOfLink := Open(link)
		freeSpace()
		require.ErrorContains(t, err, "file too large")
		require.ErrorContains(t, errOfLink, "file too large")
		files, err := os.ReadDir(filepath.Dir(path))
		require.NoError(t, err)
		require.Empty(t, files)
		require.NoError(t, open(t, link).Create(t.Context(), record(0)))
		require.FileExists(t, path)
	}
}

func TestMigrationOnAFullDisk(t *testing.T) {
	if !inOwnProcess(t) {
		return
	}
	path := fileOf(t, inUse(readFile(t, "testdata/v1.db")))
	withBolt(t, path, func(tx *bolt.Tx) (err error) {
		for _, r := range records(40, 3000) {
			err = errors.Join(err, tx.Bucket(linksBucket).Put(keyValue(r)))
		}
		return err
	})
	data := inUse(readFile(t, path))
	path = fileOf(t, data)
	freeSpace := limitSpace(t, uint64(len(data)))
	_, err := Open(path)
	freeSpace()
	require.ErrorContains(t, err, "file too large")
	withBolt(t, path, func(tx *bolt.Tx) error {
		require.NotNil(t, tx.Bucket(metaBucket).Get(digestKey), "the migration had begun")
		v, err := getNumber(tx.Bucket(metaBucket), versionKey)
		require.EqualValues(t, 1, v)
		return err
	})
	checkStore(t, open(t, path), records(0, 3000))
}

// bbolt's own way to undo a commit would panic at the key, in a goroutine.
func TestFullDiskAndADamagedKey(t *testing.T) {
	if !inOwnProcess(t) {
		return
	}
	key, value := keyValue(record(50))
	s := open(t, fileOf(t, bytes.ReplaceAll(sample(t), slices.Concat(key, value), slices.Concat([]byte("z000050"), value))))
	require.NoError(t, s.Create(t.Context(), record(200)))
	freeSpace := limitSpace(t, 0)
	err := s.Create(t.Context(), record(201))
	freeSpace()
	require.ErrorContains(t, err, "file too large")
	require.NoError(t, s.Create(t.Context(), record(201)))
}

func TestFullDisk(t *testing.T) {
	if !inOwnProcess(t) {
		return
	}
	ctx, path := t.Context(), tempPath(t)
	store := open(t, path)
	s, err := shortener.New(store, shortener.Config{BaseURL: "https://sho.rt"})
	require.NoError(t, err)

	freeSpace := limitSpace(t, 512<<10)
	request := shortener.Request{URL: "https://example.com/" + strings.Repeat("x", 8000)}
	var made []shortener.Link
	for failures := 0; failures < 3; {
		require.Less(t, len(made), 100)
		link, err := s.Shorten(ctx, request)
		if err != nil {
			require.ErrorContains(t, err, path)
			require.ErrorContains(t, err, "file too large")
			failures++
			continue
		}
		made = append(made, link)
	}
	require.NotEmpty(t, made)
	for _, want := range made {
		got, err := s.Resolve(ctx, want.Code)
		require.NoError(t, err)
		require.Equal(t, want, got)
	}

	freeSpace()
	link, err := s.Shorten(ctx, request)
	require.NoError(t, err)
	require.NoError(t, store.Close())
	var kept []shortener.Link
	for r, err := range open(t, path).All(ctx) {
		require.NoError(t, err)
		kept = append(kept, r.Link)
	}
	require.ElementsMatch(t, append(made, link), kept)
}
