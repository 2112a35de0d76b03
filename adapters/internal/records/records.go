// Package records holds what the link stores do alike with their records.
package records

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"time"

	"github.com/sysalgo/sysalgo/shortener"
)

// EditedAt returns r.Edited as it is stored: the Unix epoch stands for never.
func EditedAt(r shortener.Record) time.Time {
	if r.Edited.IsZero() {
		return time.UnixMilli(0)
	}
	return r.Edited
}

// Edited undoes EditedAt.
func Edited(stored time.Time) time.Time {
	if stored.UnixMilli() == 0 {
		return time.Time{}
	}
	return stored
}

// All returns the sequence for a store's All, given one that yields an error
// for each record that cannot be read. It passes over those that are damaged,
// and reports them last. Any other error ends it at once.
func All(each iter.Seq2[shortener.Record, error]) iter.Seq2[shortener.Record, error] {
	return func(yield func(shortener.Record, error) bool) {
		var first error
		damaged := 0
		for r, err := range each {
			if errors.Is(err, shortener.ErrCorrupt) {
				first = cmp.Or(first, err)
				damaged++
			} else if !yield(r, err) || err != nil {
				return
			}
		}
		if damaged > 1 {
			first = fmt.Errorf("%w (and %d more)", first, damaged-1)
		}
		if first != nil {
			yield(shortener.Record{}, first)
		}
	}
}

// Paged returns the sequence for a store's All, given a function that reads the
// size stored records whose codes follow after. A shorter page is the last.
func Paged[T any](size int, read func(after string) ([]T, error), code func(T) string,
	decode func(T) (shortener.Record, error),
) iter.Seq2[shortener.Record, error] {
	return All(func(yield func(shortener.Record, error) bool) {
		for after := ""; ; {
			page, err := read(after)
			if err != nil {
				yield(shortener.Record{}, err)
				return
			}
			for _, stored := range page {
				if !yield(decode(stored)) {
					return
				}
			}
			if len(page) < size {
				return
			}
			after = code(page[size-1])
		}
	})
}

// DecodeEach decodes a page of stored records. It fails if any is damaged.
func DecodeEach[T any](stored []T, decode func(T) (shortener.Record, error)) (page []shortener.Record, err error) {
	page = make([]shortener.Record, len(stored))
	for i := range stored {
		if page[i], err = decode(stored[i]); err != nil {
			return nil, err
		}
	}
	return page, nil
}
