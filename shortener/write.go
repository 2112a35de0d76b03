package shortener

import (
	"context"
	"crypto/rand"
	"encoding/binary"
	"errors"
	"fmt"
	"time"
)

// maxSends bounds how often one write is sent while its outcome is unknown.
const maxSends = 3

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

// create is Store.Create under a new revision. It returns the record that the
// store holds afterwards, and whether that is this write.
func create(ctx context.Context, store Store, r Record) (held Record, won bool, err error) {
	r.Revision = randomUint64()
	return settle(ctx, store, r, nil)
}

// swap is to Store.Swap as create is to Store.Create. It returns ErrNotFound
// if the record has gone.
func swap(ctx context.Context, store Store, rev uint64, r Record) (held Record, won bool, err error) {
	r.Revision = randomUint64()
	return settle(ctx, store, r, &rev)
}

// settle writes r, over revision *old unless old is nil, and finds out who
// won. No error from the write is taken at its word: a reply can be lost, and
// a write that was sent twice collides with itself. The stored revision tells.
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
		}

		held, err = store.Get(ctx, r.Code)
		switch {
		case err == nil && (old == nil || held.Revision != *old):
			return held, held.Revision == r.Revision, nil
		case errors.Is(err, ErrNotFound) && old != nil:
			return Record{}, false, ErrNotFound
		case err != nil && !errors.Is(err, ErrNotFound) && refused:
			failure = err
		}
		if ctx.Err() != nil {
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
