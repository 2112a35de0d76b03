package site

import (
	"context"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/shortener"
	"github.com/sysalgo/sysalgo/shortener/visits"
)

var linkX = shortener.Link{Code: "x", Created: time.UnixMilli(1000), Expires: time.UnixMilli(2000)}

func visitLogAt(t *testing.T, path, keyPath string) *visitLog {
	t.Helper()
	l, err := openVisitLog(path, keyPath, nil, slog.New(slog.DiscardHandler))
	require.NoError(t, err)
	return l
}

// visit follows linkX from an address, with a header if one is given.
func (l *visitLog) visit(address string, header ...string) {
	r := httptest.NewRequest(http.MethodGet, "/x", nil)
	r.RemoteAddr = address + ":1234"
	if len(header) > 0 {
		r.Header.Set(header[0], header[1])
	}
	l.record(r, linkX)
}

func fileBytes(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return data
}

// restartFrom opens a copy of the files as they are now, with torn at the end.
func restartFrom(t *testing.T, path, torn string) *visitLog {
	t.Helper()
	copied := filepath.Join(t.TempDir(), "visits")
	require.NoError(t, os.WriteFile(copied, append(fileBytes(t, path), torn...), 0o600))
	require.NoError(t, os.WriteFile(copied+".key", fileBytes(t, path+".key"), 0o600))
	return visitLogAt(t, copied, "")
}

func TestACrashLosesLessThanASecond(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := visitLogAt(t, filepath.Join(t.TempDir(), "visits"), "")
		for i := range 1000 {
			l.add(visits.Visit{Code: strconv.Itoa(i)})
		}
		l.save()
		before := fileBytes(t, l.path)
		ctx, stop := context.WithCancel(t.Context())
		defer stop()
		go l.keepSaving(ctx)
		l.visit("192.0.2.1")
		time.Sleep(900 * time.Millisecond)
		after := fileBytes(t, l.path)
		require.Equal(t, before, after[:len(before)], "nothing is written again")
		require.Less(t, len(after), len(before)+100)

		restarted := restartFrom(t, l.path, string(after[len(before):len(after)-1]))
		restarted.visit("192.0.2.1")
		restarted.appendQueue()
		require.Equal(t, visits.Summary{Visits: 2, Visitors: 1}, restartFrom(t, restarted.path, "").of(linkX))

		time.Sleep(compactInterval)
		require.Less(t, len(fileBytes(t, l.path)), len(after))
		require.NoError(t, os.Remove(l.path))
		time.Sleep(2 * compactInterval)
		require.NoFileExists(t, l.path, "an idle server writes nothing")
		l.visit("192.0.2.2")
		time.Sleep(time.Second)
		require.Equal(t, visits.Summary{Visits: 2, Visitors: 2}, restartFrom(t, l.path, "").of(linkX))
	})
}

// Visits arrive and are appended while the file is compacted over and over.
func TestCompactionLosesAndRepeatsNothing(t *testing.T) {
	l := visitLogAt(t, filepath.Join(t.TempDir(), "visits"), "")
	for i := range 2000 {
		l.add(visits.Visit{Code: strconv.Itoa(i)})
	}
	ctx, stop := context.WithCancel(t.Context())
	var compacting sync.WaitGroup
	defer compacting.Wait()
	defer stop()
	compacting.Go(func() {
		for range 10 {
			l.save()
		}
		stop()
	})
	var want uint64
	for ctx.Err() == nil {
		want++
		l.visit("192.0.2.1")
		l.appendQueue()
		saved, err := visits.ReadLog(fileBytes(t, l.path))
		require.NoError(t, err)
		require.Equal(t, want, saved.Of(linkX).Visits)
	}
	require.Equal(t, want, l.of(linkX).Visits)
}

func TestGoldenVisits(t *testing.T) {
	l := restartFrom(t, "testdata/v2.visits", "")
	require.Equal(t, uint64(0xd57cd98afbfb50b2), l.key.id("192.0.2.1"))
	l.visit("192.0.2.1")
	require.Equal(t, visits.Summary{Visits: 2, Visitors: 1}, l.of(linkX))
}

func TestFiguresOfASweptLinkLeaveTheFile(t *testing.T) {
	l := visitLogAt(t, filepath.Join(t.TempDir(), "visits"), "")
	l.visit("192.0.2.1")
	l.save()
	require.Zero(t, l.of(shortener.Link{Code: "x", Created: time.Now()}), "another link with its code")
	links, err := shortener.New(shortener.NewMemoryStore(), shortener.Config{BaseURL: "https://sho.rt"})
	require.NoError(t, err)
	require.NoError(t, l.sweep(t.Context(), links))
	require.Zero(t, restartFrom(t, l.path, "").stats.Len())
}

func TestAFailedSaveIsShownAndTriedAgain(t *testing.T) {
	path := filepath.Join(t.TempDir(), "visits")
	s := siteOn(t, shortener.NewMemoryStore(), "https://sho.rt", Options{Visits: path})
	var log strings.Builder
	s.visits.logger = slog.New(slog.NewTextHandler(&log, nil))
	require.NoError(t, os.Mkdir(path+".new", 0o700)) // in the way
	s.visits.visit("192.0.2.1")
	s.visits.save()
	s.visits.save()
	require.Equal(t, 1, strings.Count(log.String(), "cannot be saved"))
	requirePage(t, clientOf(s)("GET /", ""), http.StatusOK, "cannot be saved")

	require.NoError(t, os.Remove(path+".new"))
	s.visits.save()
	require.NotContains(t, clientOf(s)("GET /", "").Body.String(), "cannot be saved")
	require.Equal(t, visits.Summary{Visits: 1, Visitors: 1}, restartFrom(t, path, "").of(linkX))
}

func TestDamagedFilesAreRefused(t *testing.T) {
	for _, suffix := range []string{"", ".key"} {
		path := filepath.Join(t.TempDir(), "visits")
		require.NoError(t, os.WriteFile(path+suffix, []byte("something else"), 0o600))
		_, err := openVisitLog(path, "", nil, slog.New(slog.DiscardHandler))
		require.ErrorContains(t, err, path+suffix)
		require.ErrorContains(t, err, "move it away")
		require.Equal(t, "something else", string(fileBytes(t, path+suffix)))
	}
}
