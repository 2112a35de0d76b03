package boltstore

import (
	"cmp"
	"context"
	"time"

	"github.com/sysalgo/sysalgo/shortener"
)

// Sweep drops the records whose KeepUntil is at or before now. It reads every
// record, and lets other calls in as it goes. The file does not shrink, but
// the space is used again. A damaged record stays. Once the rest are done, Sweep
// returns an [ErrCorrupt] that names the first.
func (s *Store) Sweep(ctx context.Context, now time.Time) (dropped int, err error) {
	isDue := func(b body) bool { return !b.time(keepUntilAt).After(now) }
	var dropErr error
	err = s.scan(ctx, isDue, func(due []shortener.Record) bool {
		if len(due) == 0 {
			return true
		}
		n := 0
		dropErr = s.write(ctx, func(t *txn) error {
			for _, r := range due {
				if b, err := find(t.links.Cursor(), []byte(r.Code)); err == nil && isDue(b) { // it may have been extended since
					t.remove([]byte(r.Code), b)
					n++
				}
			}
			return nil
		})
		if dropErr == nil {
			dropped += n
		}
		return dropErr == nil
	})
	return dropped, cmp.Or(dropErr, err)
}
