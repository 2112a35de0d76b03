package exampleserver

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"math"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"

	"github.com/sysalgo/sysalgo/shortener/visits"
)

const (
	saveInterval = 10 * time.Second
	restPerSave  = 20 // a slow save is followed by a rest this many times as long
)

// A ledger is the server's visits, and the file that keeps them.
type ledger struct {
	path   string // "" if they are kept in memory alone
	stats  *visits.Stats
	key    visitorKey
	logger *slog.Logger

	keySaved bool
	changed  atomic.Bool // since the last save began
	failing  atomic.Bool // the last save failed
}

// openLedger reads the visits at path and the key beside them, if they exist.
// A new key comes from the token, so that servers which share one agree on who
// is who.
func openLedger(path, token string, logger *slog.Logger) (*ledger, error) {
	l := &ledger{path: path, stats: new(visits.Stats), logger: logger}
	l.key = sha256.Sum256([]byte("visitors\n" + cmp.Or(token, rand.Text())))
	if path == "" {
		return l, nil
	}
	if err := cmp.Or(l.readStats(), l.readKey()); err != nil {
		return nil, fmt.Errorf("%w\nRestore that file, or move it away to start without it", err)
	}
	if !l.keySaved && l.stats.Len() > 0 {
		logger.Warn("the visitors' key is missing, so those who return may count twice", "file", l.keyPath())
	}
	return l, nil
}

func (l *ledger) keyPath() string { return l.path + ".key" }

func (l *ledger) readStats() error {
	f, err := os.Open(l.path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer f.Close()
	if l.stats, err = visits.Read(f, math.MaxInt64); err != nil {
		return fmt.Errorf("%s: %w", l.path, err)
	}
	return nil
}

func (l *ledger) readKey() error {
	key, err := os.ReadFile(l.keyPath())
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	case len(key) != len(l.key):
		return fmt.Errorf("%s has %d bytes, and a key has %d", l.keyPath(), len(key), len(l.key))
	}
	l.key, l.keySaved = visitorKey(key), true
	return nil
}

func (l *ledger) record(v visits.Visit) {
	l.stats.Record(v)
	if !l.changed.Load() { // a read is cheaper than a write that every core shares
		l.changed.Store(true)
	}
}

// keepSaving saves at once, so that a folder which cannot be written is
// reported early, and then at intervals until ctx is done.
func (l *ledger) keepSaving(ctx context.Context) {
	for {
		start := time.Now()
		l.save()
		select {
		case <-ctx.Done():
			return
		case <-time.After(max(saveInterval, restPerSave*time.Since(start))):
		}
	}
}

// save writes what has changed. A failure stops no redirect: it is logged, once
// until a save succeeds. Only one goroutine may call it at a time.
func (l *ledger) save() {
	err := l.write()
	switch wasFailing := l.failing.Swap(err != nil); {
	case err != nil && !wasFailing:
		l.logger.Error("visits cannot be saved; -visits names their file", "error", err)
	case err == nil && wasFailing:
		l.logger.Info("visits are being saved again")
	}
}

func (l *ledger) write() error {
	if l.path == "" {
		return nil
	}
	if !l.keySaved { // first, since the visitors' IDs are of no use without it
		if err := replaceFile(l.keyPath(), bytes.NewReader(l.key[:])); err != nil {
			return err
		}
		l.keySaved = true
	}
	if !l.changed.Swap(false) {
		return nil
	}
	err := replaceFile(l.path, l.stats)
	if err != nil {
		l.changed.Store(true)
	}
	return err
}

// replaceFile leaves path as it was or with the whole content, even in a crash.
func replaceFile(path string, content io.WriterTo) error {
	f, err := os.OpenFile(path+".new", os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	_, err = content.WriteTo(f)
	if err = cmp.Or(err, f.Sync(), f.Close()); err == nil {
		err = os.Rename(f.Name(), path)
	}
	if err != nil {
		_ = os.Remove(f.Name()) // or the next save overwrites it
		return err
	}
	if folder, err := os.Open(filepath.Dir(path)); err == nil {
		_ = folder.Sync() // not every system can, and the file is whole either way
		_ = folder.Close()
	}
	return nil
}
