package site

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/shortener"
	"github.com/sysalgo/sysalgo/shortener/boltstore"
)

func TestHealthAndBackupFollowTheStore(t *testing.T) {
	store, err := boltstore.Open(filepath.Join(t.TempDir(), "links.db"))
	require.NoError(t, err)
	send := clientOf(siteOn(t, store, "https://sho.rt/go", Options{Token: testToken}))
	answers := func(want int) {
		require.Equal(t, want, send("GET /api/health", "").Code)
		require.Equal(t, want, send("HEAD /go/api/health", "").Code)
		w := send("GET /api/backup", "", "Authorization", "Bearer "+testToken)
		require.Equal(t, want, w.Code)
		require.Equal(t, "no-store", w.Header().Get("Cache-Control"))
	}
	answers(http.StatusOK)
	require.Equal(t, http.StatusMethodNotAllowed, send("POST /api/health", "").Code)
	require.NoError(t, store.Close())
	answers(http.StatusServiceUnavailable)
}

func TestHealthOfADeletedDatabase(t *testing.T) {
	path := filepath.Join(t.TempDir(), "links.db")
	store, err := boltstore.Open(path)
	require.NoError(t, err)
	defer store.Close()
	if err := os.Remove(path); err != nil {
		t.Skip("this system does not delete an open file")
	}
	send := clientOf(siteOn(t, store, "https://sho.rt", Options{}))
	require.Equal(t, http.StatusServiceUnavailable, send("GET /api/health", "").Code)
	require.Equal(t, http.StatusOK, send("GET /api/backup", "").Code, "the links can still be rescued")
}

// A stallingStore sends no backup until it is released.
type stallingStore struct {
	*shortener.MemoryStore
	copies  atomic.Int32
	release chan struct{}
}

func (s *stallingStore) WriteTo(io.Writer) (int64, error) {
	s.copies.Add(1)
	<-s.release
	return 0, nil
}

func TestStalledBackupsKeepOneCopy(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := &stallingStore{MemoryStore: shortener.NewMemoryStore(), release: make(chan struct{})}
		send, statuses := clientOf(siteOn(t, store, "https://sho.rt", Options{})), make(chan int)
		for range 3 {
			go func() { statuses <- send("GET /api/backup", "").Code }()
		}
		require.Equal(t, []int{http.StatusServiceUnavailable, http.StatusServiceUnavailable}, []int{<-statuses, <-statuses})
		require.EqualValues(t, 1, store.copies.Load())
		require.Equal(t, http.StatusSeeOther, send.post("url", "https://example.com/").Code)
		close(store.release)
		require.Equal(t, http.StatusOK, <-statuses)
		require.Equal(t, http.StatusOK, send("GET /api/backup", "").Code)
	})
}

func TestOperatorRoutesHideNoLink(t *testing.T) {
	for _, base := range []string{"", "/api"} {
		s := siteOn(t, shortener.NewMemoryStore(), "https://sho.rt"+base, Options{})
		send := clientOf(s)
		for route, want := range map[string]int{"health": http.StatusOK, "backup": http.StatusNotImplemented} {
			_, err := s.links.Shorten(t.Context(), shortener.Request{URL: "https://example.com", Alias: route})
			require.NoError(t, err)
			require.Equal(t, http.StatusFound, send("GET "+base+"/"+route, "").Code)
			require.Equal(t, want, send("GET "+base+"/api/"+route, "").Code)
		}
	}
}

// A failingStore never answers a read, and fails part-way through a backup.
type failingStore struct{ shortener.Store }

func (failingStore) Get(ctx context.Context, _ string) (shortener.Record, error) {
	<-ctx.Done()
	return shortener.Record{}, ctx.Err()
}

func (failingStore) WriteTo(w io.Writer) (int64, error) {
	n, _ := w.Write(make([]byte, 64<<10))
	return int64(n), os.ErrInvalid
}

func TestHealthOfAFrozenStore(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		send, start := clientOf(siteOn(t, failingStore{}, "https://sho.rt", Options{})), time.Now()
		require.Equal(t, http.StatusServiceUnavailable, send("GET /api/health", "").Code)
		require.Equal(t, storeTimeout, time.Since(start))
	})
}

func TestBackupThatFailsPartWay(t *testing.T) {
	server := httptest.NewServer(siteOn(t, failingStore{}, "https://sho.rt", Options{}))
	defer server.Close()
	response, err := server.Client().Get(strings.Replace(server.URL, "//", "//:"+testToken+"@", 1) + "/api/backup")
	require.NoError(t, err)
	defer response.Body.Close()
	_, err = io.Copy(io.Discard, response.Body)
	require.ErrorIs(t, err, io.ErrUnexpectedEOF)
}
