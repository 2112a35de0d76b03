package shortener

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/binary"
	"errors"
	"fmt"
	"time"
)

// maxSends bounds how often one write is sent while its outcome is unknown.
const maxSends = 4

// A modifier returns what a record should become, or an error to leave it alone.
// If it changes the record but not the revision, a new revision is drawn.
type modifier func(held Record) (Record, error)

// modify is a compare-and-swap loop: it replaces held with next(held), and starts
// over if another write comes first. It writes even if nothing changes, because a
// record that was only read may not be durable. If the record has gone, it
// returns ErrNotFound.
func modify(ctx context.Context, store Store, held Record, next modifier) (Record, error) {
	for {
		r, err := next(held)
		if err != nil {
			return Record{}, err
		}
		rev := held.Revision
		if r != held && r.Revision == rev {
			r.Revision = randomUint64()
		}
		var won bool
		if held, won, err = writeConfirmed(ctx, store, r, &rev); won || err != nil {
			return held, err
		}
	}
}

// upsert creates r, or modifies the record that has its code.
func upsert(ctx context.Context, store Store, r Record, next modifier) (Record, error) {
	for {
		held, won, err := writeConfirmed(ctx, store, r, nil)
		if !won && err == nil {
			held, err = modify(ctx, store, held, next)
		}
		if !errors.Is(err, ErrNotFound) {
			return held, err
		}
	}
}

// writeConfirmed writes r over revision *old, or creates it if old is nil. It
// returns the record that the store then holds, and whether that is this write.
//
// An error does not prove that the write failed: a reply can be lost, and a write
// that was sent twice collides with itself. So the record is read back. Finding r
// there does not prove that it is durable, so r is then written again.
func writeConfirmed(ctx context.Context, store Store, r Record, old *uint64) (held Record, won bool, err error) {
	var failure error
	for range maxSends {
		if old == nil {
			err = store.Create(ctx, r)
		} else {
			err = store.Swap(ctx, *old, r)
		}
		if err == nil {
			return r, true, nil
		}
		refused := errors.Is(err, ErrExists) || errors.Is(err, ErrConflict)
		if !refused {
			failure = err
		} else if old != nil && *old == r.Revision {
			r.Revision = randomUint64() // some engines report a conflict for a swap that changes nothing
		}

		held, err = store.Get(ctx, r.Code)
		switch {
		case err == nil && held == r:
			old = new(r.Revision)
		case err == nil && (old == nil || held.Revision != *old):
			return held, false, nil
		case errors.Is(err, ErrNotFound) && old != nil:
			return Record{}, false, ErrNotFound
		case err != nil && !errors.Is(err, ErrNotFound) && refused:
			failure = err
		}
		if ctx.Err() != nil {
			failure = cmp.Or(failure, ctx.Err())
			break
		}
	}
	if failure == nil {
		failure = errors.New("the store keeps refusing a write that conflicts with nothing")
	}
	return Record{}, false, fmt.Errorf("shortener: writing %q: %w", r.Code, failure)
}

func sweep(ctx context.Context, store Store, now time.Time) (int, error) {
	if s, ok := store.(Sweeper); ok {
		return s.Sweep(ctx, now)
	}
	return 0, nil
}

func randomUint64() uint64 {
	var b [8]byte
	rand.Read(b[:])
	return binary.BigEndian.Uint64(b[:])
}
