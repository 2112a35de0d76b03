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

// get is Store.Get with the code added to a failure.
func get(ctx context.Context, store Store, code string) (Record, error) {
	r, err := store.Get(ctx, code)
	switch {
	case err == nil:
		return r, nil
	case errors.Is(err, ErrNotFound):
		return Record{}, ErrNotFound
	}
	return Record{}, fmt.Errorf("shortener: reading %q: %w", code, err)
}

// An amendment returns what a record should become, or why it must stay. If it
// changes the record and not the revision, a new revision is drawn.
type amendment func(held Record) (Record, error)

// amend swaps held for what next makes of it, and starts over if another write
// comes first. It writes even if nothing changes, since a record that was only
// read may not be durable. It returns ErrNotFound if the record has gone.
func amend(ctx context.Context, store Store, held Record, next amendment) (Record, error) {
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
		if held, won, err = settle(ctx, store, r, &rev); won || err != nil {
			return held, err
		}
	}
}

// put creates r, or amends the record that has its code.
func put(ctx context.Context, store Store, r Record, next amendment) (Record, error) {
	for {
		held, won, err := settle(ctx, store, r, nil)
		if !won && err == nil {
			held, err = amend(ctx, store, held, next)
		}
		if !errors.Is(err, ErrNotFound) {
			return held, err
		}
	}
}

// settle writes r, over revision *old unless old is nil. It returns the record
// that the store holds afterwards, and whether that is this write.
//
// No error from the write is taken at its word: a reply can be lost, and a
// write that was sent twice collides with itself. Reading back shows whether it
// was applied, but not that it will last, so it wins only by a write that
// returns nil.
func settle(ctx context.Context, store Store, r Record, old *uint64) (held Record, won bool, err error) {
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
			r.Revision = randomUint64() // some engines take a swap that changes nothing for one that matched nothing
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
		failure = errors.New("the store refuses a write that nothing stands in the way of")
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
