package boltstore

import (
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/shortener"
)

// A limit on the size of files stands in for a full disk: the kernel refuses
// to let the file grow.
func TestFullDisk(t *testing.T) {
	ctx, path := t.Context(), tempPath(t)
	store := open(t, path)
	s, err := shortener.New(store, shortener.Config{BaseURL: "https://sho.rt"})
	require.NoError(t, err)

	var limit syscall.Rlimit
	require.NoError(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &limit))
	require.NoError(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 512 << 10, Max: limit.Max}))
	freeSpace := func() { require.NoError(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &limit)) }
	defer freeSpace()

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
