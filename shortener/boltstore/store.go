package boltstore

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"iter"
	"math"
	"sync"
	"sync/atomic"
	"time"

	bolt "go.etcd.io/bbolt"

	"github.com/sysalgo/sysalgo/shortener"
)

// pageRecords is how many records a scan reads in one transaction. A long one
// would stop the file from growing and its free pages from being reused.
const pageRecords = 512

// A Store is a [shortener.Store], [shortener.Sweeper] and [shortener.Leaser] in
// a file. Make one with [Open]. Goroutines may share it, and it starts none.
// Get, Create and Swap take time logarithmic in the number of records.
type Store struct {
	db   *bolt.DB
	path string

	readers readers

	mu    sync.Mutex
	queue []*write

	turn      chan struct{} // holds a token while a writer commits
	lastGroup int           // writes in the last commit; guarded by turn
	damage    error         // why writing is no longer safe; guarded by turn

	failure atomic.Pointer[error] // why nothing is safe any longer
	stuck   atomic.Bool           // bbolt panicked with its locks held
}

var _ interface {
	shortener.Store
	shortener.Sweeper
	shortener.Leaser
} = (*Store)(nil)

// Get returns the record with the code.
func (s *Store) Get(ctx context.Context, code string) (r shortener.Record, err error) {
	err = s.view(ctx, func(links *bolt.Cursor) error {
		body, err := find(links, []byte(code))
		if err == nil {
			r = decode(code, body)
		}
		return err
	})
	return r, err
}

// Create adds r if its code is free, and returns once it is on disk.
func (s *Store) Create(ctx context.Context, r shortener.Record) error {
	key, value := encode(r)
	return s.update(ctx, func(links, _ *bolt.Bucket) error {
		switch _, err := find(links.Cursor(), key); {
		case err == nil:
			return shortener.ErrExists
		case !errors.Is(err, shortener.ErrNotFound):
			return err
		}
		return links.Put(key, value)
	})
}

// Swap replaces the record with r's code if its revision is rev, and returns
// once it is on disk.
func (s *Store) Swap(ctx context.Context, rev uint64, r shortener.Record) error {
	key, value := encode(r)
	return s.update(ctx, func(links, _ *bolt.Bucket) error {
		switch body, err := find(links.Cursor(), key); {
		case errors.Is(err, shortener.ErrNotFound), err == nil && revision(body) != rev:
			return shortener.ErrConflict
		case err != nil:
			return err
		}
		return links.Put(key, value)
	})
}

// All yields the records in byte order of their codes. It holds no transaction
// while the loop body runs, so the body may call the store.
func (s *Store) All(ctx context.Context) iter.Seq2[shortener.Record, error] {
	return func(yield func(shortener.Record, error) bool) {
		var page []shortener.Record
		for from := []byte{}; from != nil; {
			var err error
			page = page[:0]
			from, err = s.scan(ctx, from, func(key, body []byte) { page = append(page, decode(string(key), body)) })
			for _, r := range page {
				if !yield(r, nil) {
					return
				}
			}
			if err != nil {
				yield(shortener.Record{}, err)
				return
			}
		}
	}
}

// Sweep drops the records whose KeepUntil is at or before now. It reads every
// record, and lets other calls in as it goes. The file does not shrink, but
// the space is used again.
func (s *Store) Sweep(ctx context.Context, now time.Time) (dropped int, err error) {
	isDue := func(body []byte) bool { return !keepUntil(body).After(now) }
	var due [][]byte
	for from := []byte{}; from != nil; {
		from, err = s.scan(ctx, from, func(key, body []byte) {
			if isDue(body) {
				due = append(due, bytes.Clone(key))
			}
		})
		if err != nil {
			return dropped, err
		}
		if len(due) >= pageRecords || from == nil && len(due) > 0 {
			n, err := s.drop(ctx, due, isDue)
			if err != nil {
				return dropped, err
			}
			dropped, due = dropped+n, nil
		}
	}
	return dropped, nil
}

// drop deletes, in one commit, those of the keys that are still due.
func (s *Store) drop(ctx context.Context, keys [][]byte, isDue func(body []byte) bool) (int, error) {
	n := 0
	err := s.update(ctx, func(links, _ *bolt.Bucket) error {
		for _, key := range keys {
			if body, err := unseal(key, links.Get(key), headBytes); err == nil && isDue(body) {
				if err := links.Delete(key); err != nil {
					return err
				}
				n++
			}
		}
		return nil
	})
	if err != nil {
		return 0, err
	}
	return n, nil
}

// scan visits a page of records from the key from, and returns the key that
// starts the next page, or nil after the last.
func (s *Store) scan(ctx context.Context, from []byte, visit func(key, body []byte)) (next []byte, err error) {
	err = s.view(ctx, func(c *bolt.Cursor) error {
		last := from
		key, value := c.Seek(from)
		for n := 0; key != nil; n++ {
			body, err := unseal(key, value, headBytes)
			if err != nil {
				return err
			}
			if bytes.Compare(key, last) < 0 {
				return fmt.Errorf("%w: record %q is out of order", ErrCorrupt, key)
			}
			if n == pageRecords {
				next = bytes.Clone(key)
				break
			}
			visit(key, body)
			last = key
			key, value = c.Next()
		}
		return nil
	})
	return next, err
}

// Lease reserves n numbers, and returns once that is on disk.
func (s *Store) Lease(ctx context.Context, n uint64) (uint64, error) {
	var start uint64
	err := s.update(ctx, func(_, meta *bolt.Bucket) (err error) {
		if start, err = getNumber(meta, counterKey); err != nil {
			return err
		}
		if n == 0 || n > math.MaxInt64-start {
			return fmt.Errorf("cannot lease %d numbers from %d", n, start)
		}
		return putNumber(meta, counterKey, start+n)
	})
	if err != nil {
		return 0, err
	}
	return start, nil
}
