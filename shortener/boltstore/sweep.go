package boltstore

import (
	"cmp"
	"context"
	"time"
)

// Sweep drops the records whose KeepUntil is at or before now. It reads every
// record, and lets other calls in as it goes. The file does not shrink, but
// the space is used again. A damaged record stays. Once the rest are done, Sweep
// returns an [ErrCorrupt] that names the first.
func (s *Store) Sweep(ctx context.Context, now time.Time) (dropped int, err error) {
	isDue := func(b body) bool { return !b.time(keepUntilAt).After(now) }
	var due []string
	for r, scanErr := range s.scan(ctx, isDue) {
		if err = scanErr; err != nil {
			break
		}
		if due = append(due, r.Code); len(due) == batchRecords {
			n, err := s.drop(ctx, due, isDue)
			if dropped, due = dropped+n, nil; err != nil {
				return dropped, err
			}
		}
	}
	n, dropErr := s.drop(ctx, due, isDue)
	return dropped + n, cmp.Or(dropErr, err)
}

// drop removes the records that are still due, in one commit, and counts them.
func (s *Store) drop(ctx context.Context, codes []string, isDue func(body) bool) (int, error) {
	if len(codes) == 0 {
		return 0, nil
	}
	dropped := 0
	err := s.write(ctx, func(t *txn) error {
		for _, code := range codes {
			if b, err := find(t.links.Cursor(), []byte(code)); err == nil && isDue(b) {
				t.remove([]byte(code), b)
				dropped++
			}
		}
		return nil
	})
	if err != nil {
		return 0, err
	}
	return dropped, nil
}
