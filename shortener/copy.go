package shortener

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"
)

// copyWriters is enough to fill a group commit or a network pipeline.
const copyWriters = 64

// Copy copies every link from src to dst, for a backup or a move to another
// engine. It returns how many it copied or found there already. It reads src
// once, writes 64 records at a time, and leaves out those past their retention.
// A [Leaser]'s counter is not copied.
//
// It can be stopped and run again, and both stores may be in use meanwhile.
// Where both have a link, dst ends with the later state of it: a revocation, or
// else the last edit or extension.
//
// If a record is damaged, or dst has another link under its code, Copy does the
// rest and then returns [ErrCorrupt] or [ErrExists].
func Copy(ctx context.Context, dst, src Store) (int, error) {
	return eachLink(ctx, src, func(ctx context.Context, r Record) (bool, error) {
		return true, merge(ctx, dst, r)
	})
}

// merge makes dst hold r, or a later state of the same link.
func merge(ctx context.Context, dst Store, r Record) error {
	_, err := upsert(ctx, dst, r, func(held Record) (Record, error) {
		switch {
		case !held.keptAt(time.Now()):
			return r, nil
		case !sameLink(held, r):
			return held, fmt.Errorf("%w: %q is a different link in each store", ErrExists, r.Code)
		}
		winner, loser := held, r
		if compareStates(r, held) > 0 {
			winner, loser = r, held
		}
		if winner.KeepUntil.Before(loser.KeepUntil) { // a revoked link must outlast a copy that was extended
			winner.KeepUntil, winner.Revision = loser.KeepUntil, randomUint64()
		}
		return winner, nil
	})
	return err
}

// recordErrors concern one record, so they are no reason to stop.
var recordErrors = [...]error{ErrExists, ErrCorrupt}

// eachLink calls f, from many goroutines, on each link that store must still
// keep. It counts the calls that return true. It goes on after recordErrors,
// and returns one of each kind at the end. Any other error from f stops it.
func eachLink(ctx context.Context, store Store, f func(context.Context, Record) (bool, error)) (int, error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	var (
		records = make(chan Record)
		wg      sync.WaitGroup
		mu      sync.Mutex
		count   int
		passed  [len(recordErrors)]error
	)
	for range copyWriters {
		wg.Go(func() {
			for r := range records {
				counts, err := f(ctx, r)
				kind := slices.IndexFunc(recordErrors[:], func(kind error) bool { return errors.Is(err, kind) })
				mu.Lock()
				switch {
				case kind >= 0:
					passed[kind] = err
				case err != nil:
					stop(err)
				case counts:
					count++
				}
				mu.Unlock()
			}
		})
	}
	var unread error
	for r, err := range store.All(ctx) {
		if err != nil {
			unread = fmt.Errorf("shortener: listing records: %w", err)
		}
		if err != nil || ctx.Err() != nil {
			break
		}
		if r.isLinkAt(time.Now()) {
			records <- r
		}
	}
	close(records)
	wg.Wait()
	if err := context.Cause(ctx); err != nil {
		return count, err
	}
	return count, errors.Join(unread, errors.Join(passed[:]...))
}

// isLinkAt reports whether r is a link that a store must still keep at t.
func (r *Record) isLinkAt(t time.Time) bool { return r.Code != membersCode && r.keptAt(t) }
