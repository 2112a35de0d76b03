package shortener

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"
)

// copyWriters is enough to fill a group commit or a network pipeline.
const copyWriters = 64

// Copy copies every link from src to dst, for a backup or a move to another
// engine. It returns how many it copied or found there already. It reads src
// once, writes 64 records at a time, and leaves out those past their retention.
//
// It can be stopped and run again, and a later run brings over what has been
// made, extended or revoked since. Both stores may be in use meanwhile. It never
// overwrites another link: it copies the rest, then returns an error that wraps
// [ErrExists] and names a code. A [Leaser]'s counter is not copied.
func Copy(ctx context.Context, dst, src Store) (int, error) {
	return eachLink(ctx, src, func(ctx context.Context, r Record) (bool, error) {
		return true, merge(ctx, dst, r)
	})
}

// merge makes dst hold r, or a later state of the same link.
func merge(ctx context.Context, dst Store, r Record) error {
	held, won, err := settle(ctx, dst, r, nil)
	for err == nil && !won {
		if held.keptAt(time.Now()) {
			if held.URL != r.URL || !held.Created.Equal(r.Created) {
				return fmt.Errorf("%w: %q is a different link in each store", ErrExists, r.Code)
			}
			// A link changes in two ways only, and neither is undone.
			if held.Revoked || !r.Revoked && !r.Expires.After(held.Expires) {
				return nil
			}
		}
		old := held.Revision
		if held, won, err = settle(ctx, dst, r, &old); errors.Is(err, ErrNotFound) {
			held, won, err = settle(ctx, dst, r, nil)
		}
	}
	return err
}

// eachLink calls f, from many goroutines, on each link that store must still
// keep. It counts the calls that return true. It stops at the first error
// other than ErrExists.
func eachLink(ctx context.Context, store Store, f func(context.Context, Record) (bool, error)) (int, error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	var (
		records = make(chan Record)
		wg      sync.WaitGroup
		mu      sync.Mutex
		count   int
		clash   error
	)
	for range copyWriters {
		wg.Go(func() {
			for r := range records {
				counts, err := f(ctx, r)
				mu.Lock()
				switch {
				case errors.Is(err, ErrExists):
					clash = err
				case err != nil:
					stop(err)
				case counts:
					count++
				}
				mu.Unlock()
			}
		})
	}
	for r, err := range store.All(ctx) {
		if err != nil {
			stop(fmt.Errorf("shortener: listing records: %w", err))
		}
		if ctx.Err() != nil {
			break
		}
		if r.Code != membersCode && r.keptAt(time.Now()) {
			records <- r
		}
	}
	close(records)
	wg.Wait()
	if err := context.Cause(ctx); err != nil {
		return count, err
	}
	return count, clash
}

func (r *Record) keptAt(t time.Time) bool { return t.Before(r.KeepUntil) }
