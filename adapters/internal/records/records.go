// Package records holds what the link stores do alike with their records.
package records

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"time"

	"github.com/sysalgo/sysalgo/internal/frame"
	"github.com/sysalgo/sysalgo/shortener"
)

// FitsV1 reports whether the first version of a store's format can hold r.
// Such a record is written in it, so that every release can read it.
func FitsV1(r shortener.Record) bool { return r.Owner == "" && r.Edited.IsZero() && r.Origin == 0 }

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
			if errors.Is(err, frame.ErrCorrupt) {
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
