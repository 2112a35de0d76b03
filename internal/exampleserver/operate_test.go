package exampleserver

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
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
	response, err := server.Client().Get(server.URL + "/api/backup")
	require.NoError(t, err)
	defer response.Body.Close()
	_, err = io.Copy(io.Discard, response.Body)
	require.ErrorIs(t, err, io.ErrUnexpectedEOF)
}
