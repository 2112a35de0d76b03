package boltstore

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	bolt "go.etcd.io/bbolt"

	"github.com/sysalgo/sysalgo/shortener"
)

// sweepBatch is how many records a sweep drops before it turns to their keys in
// the index. Those are in another order, and only many of them share pages.
const sweepBatch = 1 << 17

// Sweep drops the records whose KeepUntil is at or before now. It reads every
// record, and lets other calls in as it goes. The file does not shrink, but
// the space is used again. A damaged record stays, as may its neighbours if the
// damage is in its code. Once the rest are done, Sweep returns an [ErrCorrupt]
// that names the first.
func (s *Store) Sweep(ctx context.Context, now time.Time) (dropped int, err error) {
	unfiled := s.fileLog(ctx) // this can fail on a full disk, where a sweep is of most use
	isDue := func(b body) bool { return !b.time(keepUntilAt).After(now) }
	var scan scan
	for !scan.done {
		var due []string
		for !scan.done && len(due) < sweepBatch {
			err := s.scanPage(ctx, &scan, func(key []byte, b body) {
				if isDue(b) {
					due = append(due, string(key))
				}
			})
			if err != nil {
				return dropped, err
			}
		}
		keys, err := s.drop(ctx, due, isDue)
		dropped += len(keys)
		if err = cmp.Or(err, s.unlist(context.WithoutCancel(ctx), keys)); err != nil {
			return dropped, err
		}
	}
	return dropped, cmp.Or(unfiled, s.describe(scan.fault()))
}

// drop deletes the records that are still due, and returns their index keys.
func (s *Store) drop(ctx context.Context, codes []string, isDue func(body) bool) (keys []string, err error) {
	for codes := range slices.Chunk(codes, pageRecords) {
		var gone []string
		err := s.update(ctx, func(t *txn) error {
			for _, code := range codes {
				if _, ok := t.logged(code); ok {
					continue // it was written after the sweep began
				}
				key, c := []byte(code), t.links.Cursor()
				if b, err := find(c, key); err == nil && isDue(b) && !shieldsDamage(c, key) {
					gone = append(gone, b.indexKey(key))
					if err := t.delete(t.links, key); err != nil {
						return err
					}
				}
			}
			return nil
		})
		if err != nil {
			return keys, err
		}
		keys = append(keys, gone...)
	}
	return keys, nil
}

// shieldsDamage reports whether the key after the cursor's is out of order. If
// that became the first of its page, bbolt would copy it into a branch, and it
// would mislead the search for whole pages of sound records.
func shieldsDamage(c *bolt.Cursor, key []byte) bool {
	next, _ := c.Next()
	if next == nil {
		return false
	}
	beyond, _ := c.Next()
	return bytes.Compare(next, key) <= 0 || beyond != nil && bytes.Compare(beyond, next) <= 0
}

// unlist deletes keys from the index, unless a record has them again.
func (s *Store) unlist(ctx context.Context, keys []string) error {
	slices.Sort(keys)
	for keys := range slices.Chunk(keys, pageRecords) {
		err := s.update(ctx, func(t *txn) error {
			for _, key := range keys {
				code := codeIn(key)
				b, err := t.find(code)
				if errors.Is(err, shortener.ErrNotFound) || err == nil && b.indexKey([]byte(code)) != key {
					if err := t.delete(t.index, []byte(key)); err != nil {
						return err
					}
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}
