package exampleserver

import (
	"context"
	"io"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/shortener"
	"github.com/sysalgo/sysalgo/shortener/visits"
)

func ledgerAt(t *testing.T, path, token string) *ledger {
	t.Helper()
	l, err := openLedger(path, token, slog.New(slog.DiscardHandler))
	require.NoError(t, err)
	return l
}

func (l *ledger) visit(client string) {
	l.record(visits.Visit{Code: "x", Visitor: l.key.id(client), HasVisitor: true})
}

func (l *ledger) summary() visits.Summary {
	summary, _ := l.stats.Get("x")
	return summary
}

func TestVisitsAreSavedAtIntervals(t *testing.T) {
	path := filepath.Join(t.TempDir(), "visits")
	synctest.Test(t, func(t *testing.T) {
		l := ledgerAt(t, path, "")
		ctx, stop := context.WithCancel(t.Context())
		defer stop()
		go l.keepSaving(ctx)
		time.Sleep(time.Second)
		l.visit("192.0.2.1")
		time.Sleep(saveInterval)
		l.visit("192.0.2.2")

		afterACrash := ledgerAt(t, path, testToken) // the kept key outlasts a new token
		afterACrash.visit("192.0.2.1")
		require.Equal(t, visits.Summary{Visits: 2, Visitors: 1}, afterACrash.summary())

		time.Sleep(saveInterval)
		require.NoError(t, os.Remove(path))
		time.Sleep(saveInterval)
		require.NoFileExists(t, path, "an idle server writes nothing")
	})
}

func TestServersThatShareATokenAgreeOnVisitors(t *testing.T) {
	for token, visitors := range map[string]uint64{testToken: 1, "": 2} {
		a, b := ledgerAt(t, "", token), ledgerAt(t, "", token)
		a.visit("192.0.2.1")
		b.visit("192.0.2.1")
		a.stats.Merge(b.stats)
		require.Equal(t, visits.Summary{Visits: 2, Visitors: visitors}, a.summary())
	}
}

func TestGoldenLedger(t *testing.T) {
	l := ledgerAt(t, "testdata/v2.visits", "")
	require.Equal(t, ledgerAt(t, "", testToken).key, l.key)
	require.Equal(t, uint64(0xd57cd98afbfb50b2), l.key.id("192.0.2.1"))
	l.visit("192.0.2.1")
	require.Equal(t, visits.Summary{Visits: 2, Visitors: 1}, l.summary())
}

// A tornContent fails part-way, as a full disk would make it.
type tornContent struct{}

func (tornContent) WriteTo(w io.Writer) (int64, error) {
	n, _ := io.WriteString(w, "ne")
	return int64(n), io.ErrShortWrite
}

func TestAFileIsReplacedWholeOrNotAtAll(t *testing.T) {
	path := filepath.Join(t.TempDir(), "file")
	require.NoError(t, os.WriteFile(path+".new", []byte("what a crash left behind"), 0o600))
	require.NoError(t, replaceFile(path, strings.NewReader("old")))
	require.ErrorIs(t, replaceFile(path, tornContent{}), io.ErrShortWrite)
	kept, err := os.ReadFile(path)
	require.NoError(t, err)
	require.Equal(t, "old", string(kept))
	require.NoFileExists(t, path+".new")
}

func TestAFailedSaveIsShownAndTriedAgain(t *testing.T) {
	path := filepath.Join(t.TempDir(), "visits")
	s := siteOn(t, shortener.NewMemoryStore(), "https://sho.rt", Options{Visits: path})
	var log strings.Builder
	s.ledger.logger = slog.New(slog.NewTextHandler(&log, nil))
	require.NoError(t, os.Mkdir(path+".new", 0o700)) // in the way
	s.ledger.visit("192.0.2.1")
	s.ledger.save()
	s.ledger.save()
	require.Equal(t, 1, strings.Count(log.String(), "cannot be saved"))
	requirePage(t, clientOf(s)("GET /", ""), http.StatusOK, "cannot be saved")

	require.NoError(t, os.Remove(path+".new"))
	s.ledger.save()
	require.NotContains(t, clientOf(s)("GET /", "").Body.String(), "cannot be saved")
	require.Equal(t, visits.Summary{Visits: 1, Visitors: 1}, ledgerAt(t, path, "").summary())
}

func TestDamagedFilesAreRefused(t *testing.T) {
	for _, suffix := range []string{"", ".key"} {
		path := filepath.Join(t.TempDir(), "visits")
		require.NoError(t, os.WriteFile(path+suffix, []byte("something else"), 0o600))
		_, err := openLedger(path, "", slog.New(slog.DiscardHandler))
		require.ErrorContains(t, err, path+suffix)
		require.ErrorContains(t, err, "move it away")
	}
}
