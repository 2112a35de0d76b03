package site

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/sysalgo/sysalgo/shortener"
	"github.com/sysalgo/sysalgo/shortener/visits"
)

const (
	appendInterval  = time.Second / 2
	compactInterval = 10 * time.Second // or longer, if compacting is slow
	minCompactBytes = 1 << 20          // less than this never brings a compaction forward
)

// A visitLog counts the server's visits and keeps them in a file.
//
// A redirect only queues its visit. Twice a second the queue is appended to the
// file, which costs the same however large the statistics are. Now and then the
// file is compacted: a new one, with the totals alone, takes its place.
type visitLog struct {
	path     string // "" if visits are kept in memory alone
	key      visitorKey
	keyLost  bool // the saved visitors' IDs were made with a key that is missing
	proxies  []netip.Prefix
	public   bool // the base URL names another host than this machine
	browsers agentCache
	logger   *slog.Logger
	failing  atomic.Bool // the last compaction failed

	// The three locks are taken in this order. A compaction holds statsMu
	// throughout, so that it knows which visits its totals include.
	statsMu    sync.Mutex
	stats      *visits.Stats
	keySaved   bool
	compacted  time.Time     // when the last compaction ended
	compacting time.Duration // how long it took

	fileMu                     sync.Mutex
	appendable                 bool // the file ends in a whole frame, and lacks only what is queued
	totalsBytes, appendedBytes int64

	queueMu           sync.Mutex
	queue             []visits.Visit
	counted, appended int // how much of the queue is in stats, and in the file
}

// openVisitLog reads the visits at path, if there are any, and compacts them.
// See [visitLog.readKey] for keyPath.
func openVisitLog(path, keyPath string, proxies []netip.Prefix, logger *slog.Logger) (*visitLog, error) {
	l := &visitLog{path: path, proxies: proxies, logger: logger, stats: new(visits.Stats)}
	data, err := os.ReadFile(path)
	if err == nil {
		l.stats, err = visits.ReadLog(data)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s: %w\nRestore that file, or move it away to start without it", path, err)
	}
	if err := l.readKey(keyPath); err != nil {
		return nil, err
	}
	l.save()
	return l, nil
}

func (l *visitLog) add(v visits.Visit) {
	l.queueMu.Lock()
	l.queue = append(l.queue, v)
	l.queueMu.Unlock()
}

// take returns the visits after a cursor, l.counted or l.appended, and moves it
// to the end. It drops the visits that both cursors have passed.
func (l *visitLog) take(cursor *int) []visits.Visit {
	l.queueMu.Lock()
	defer l.queueMu.Unlock()
	taken := l.queue[*cursor:]
	*cursor = len(l.queue)
	done := min(l.counted, l.appended)
	l.queue = slices.Grow(l.queue[done:], done) // as many are likely to come again
	l.counted, l.appended = l.counted-done, l.appended-done
	return taken
}

func recordAll(stats *visits.Stats, all []visits.Visit) *visits.Stats {
	for _, v := range all {
		stats.Record(v)
	}
	return stats
}

// of returns a link's figures, with every visit so far.
func (l *visitLog) of(link shortener.Link) visits.Summary {
	l.statsMu.Lock()
	defer l.statsMu.Unlock()
	return recordAll(l.stats, l.take(&l.counted)).Of(link)
}

// sweep forgets the figures of the links that the store has dropped.
func (l *visitLog) sweep(ctx context.Context, links *shortener.Shortener) error {
	defer l.save()
	return l.stats.Sweep(ctx, links)
}

// keepSaving appends and compacts until ctx is done. Each has a goroutine, so
// that a long compaction delays no append.
func (l *visitLog) keepSaving(ctx context.Context) {
	var loops sync.WaitGroup
	for _, step := range []func(){l.appendQueue, l.compactIfDue} {
		loops.Go(func() {
			for tick := time.Tick(appendInterval); ; step() {
				select {
				case <-ctx.Done():
					return
				case <-tick:
				}
			}
		})
	}
	loops.Wait()
}

// appendQueue adds the new visits to the file. After a failure the file may end
// in a torn frame, so nothing more is appended until it has been compacted.
func (l *visitLog) appendQueue() {
	l.fileMu.Lock()
	defer l.fileMu.Unlock()
	if batch := l.take(&l.appended); len(batch) > 0 && l.appendable {
		n, err := writeFile(l.path, os.O_APPEND, recordAll(new(visits.Stats), batch))
		l.appendedBytes, l.appendable = l.appendedBytes+n, err == nil
	}
}

// compactIfDue spends a thousandth of the time on compacting, or up to a
// twentieth when the file has doubled or cannot be appended to.
func (l *visitLog) compactIfDue() {
	l.statsMu.Lock()
	recordAll(l.stats, l.take(&l.counted))
	l.fileMu.Lock()
	rest := time.Since(l.compacted)
	urgent := !l.appendable || l.appendedBytes > max(l.totalsBytes, minCompactBytes)
	due := urgent && rest >= 20*l.compacting || l.appendedBytes > 0 && rest >= max(compactInterval, 1000*l.compacting)
	l.fileMu.Unlock()
	l.statsMu.Unlock()
	if due {
		l.save()
	}
}

// save leaves every visit so far in a compact file. A failure stops no
// redirect: it is logged, once until a save succeeds.
func (l *visitLog) save() {
	if l.path == "" {
		return
	}
	l.appendQueue() // in case the process is killed before the compaction ends
	l.statsMu.Lock()
	defer l.statsMu.Unlock()
	start := time.Now()
	err := l.compact()
	l.compacted, l.compacting = time.Now(), time.Since(start)
	switch wasFailing := l.failing.Swap(err != nil); {
	case err != nil && !wasFailing:
		l.logger.Error("visits cannot be saved; -visits names their file", "error", err)
	case err == nil && wasFailing:
		l.logger.Info("visits are being saved again")
	}
}

func (l *visitLog) compact() error {
	if !l.keySaved && !l.keyLost { // first, since the visitors' IDs are of no use without it
		if err := createPrivate(l.path+".key", string(l.key[:])); err != nil {
			return err
		}
		l.keySaved = true
	}
	next := l.path + ".new"
	totalsBytes, err := writeFile(next, os.O_CREATE|os.O_TRUNC, recordAll(l.stats, l.take(&l.counted)))
	if err != nil {
		return err
	}

	// The visits that came meanwhile went to the old file, so the new one needs them too.
	l.fileMu.Lock()
	defer l.fileMu.Unlock()
	l.queueMu.Lock()
	meanwhile := l.queue[l.counted:]
	l.appended = len(l.queue)
	l.queueMu.Unlock()
	l.totalsBytes, l.appendedBytes = totalsBytes, 0
	if len(meanwhile) > 0 {
		l.appendedBytes, err = writeFile(next, os.O_APPEND, recordAll(new(visits.Stats), meanwhile))
	}
	if err == nil {
		err = rename(next, l.path)
	}
	l.appendable = err == nil
	return err
}

// writeFile returns once the content is on disk. If it fails, it removes a file
// that it created, to give back the room.
func writeFile(path string, flag int, content io.WriterTo) (int64, error) {
	f, err := os.OpenFile(path, os.O_WRONLY|flag, 0o600)
	if err != nil {
		return 0, err
	}
	n, err := content.WriteTo(f)
	if err = cmp.Or(err, f.Sync(), f.Close()); err != nil && flag&os.O_CREATE != 0 {
		_ = os.Remove(path) // or the next attempt overwrites it
	}
	return n, err
}

// rename is [os.Rename], made to outlast a power cut.
func rename(from, to string) error {
	err := os.Rename(from, to)
	if folder, openErr := os.Open(filepath.Dir(to)); openErr == nil {
		_ = folder.Sync() // not every system can, and the file is whole either way
		_ = folder.Close()
	}
	return err
}
