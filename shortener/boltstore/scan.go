package boltstore

import (
	"bytes"
	"cmp"
	"context"
	"iter"

	bolt "go.etcd.io/bbolt"

	"github.com/sysalgo/sysalgo/shortener"
)

// batchRecords is how many records a scan reads in one transaction. A long one
// would stop the file from growing and its free pages from being reused.
const batchRecords = 512

// All yields the records in byte order of their codes. It holds no transaction
// while the loop body runs, so the body may call the store. It passes over
// damaged records, and then yields an [ErrCorrupt] that names the first.
func (s *Store) All(ctx context.Context) iter.Seq2[shortener.Record, error] {
	return s.scan(ctx, func(body) bool { return true })
}

// scan is All, for the records that keep accepts.
func (s *Store) scan(ctx context.Context, keep func(body) bool) iter.Seq2[shortener.Record, error] {
	return func(yield func(shortener.Record, error) bool) {
		sc := &scanner{keep: keep}
		var err error
		for err == nil && !sc.done {
			sc.batch = sc.batch[:0]
			err = s.read(ctx, sc.readBatch)
			for _, r := range sc.batch {
				if !yield(r, nil) {
					return
				}
			}
		}
		if err = cmp.Or(err, s.describe(sc.damage)); err != nil {
			yield(shortener.Record{}, err)
		}
	}
}

// A scanner is one pass over the links bucket.
type scanner struct {
	keep   func(body) bool
	batch  []shortener.Record
	from   []byte // the code that starts the next batch
	done   bool
	damage error // of the first record that was passed over
}

func (sc *scanner) readBatch(r reader) error {
	seen := 0
	for code, value := seekBefore(r.links, sc.from); code != nil; code, value = r.links.Next() {
		b, err := bodyOf(code, value)
		switch {
		case err != nil:
			sc.damage = cmp.Or(sc.damage, err)
			continue
		case bytes.Compare(code, sc.from) < 0:
			continue // an earlier batch had it
		case seen >= batchRecords && !bytes.Equal(code, sc.from):
			sc.from = bytes.Clone(code)
			return nil
		case sc.keep(b):
			sc.batch = append(sc.batch, b.record(string(code)))
		}
		seen++
	}
	sc.done = true
	return nil
}

// seekBefore moves to the record with the key from, or else to one before its
// place. A damaged key can send bbolt's search past that place.
func seekBefore(links *bolt.Cursor, from []byte) (key, value []byte) {
	if key, value = links.Seek(from); key == nil {
		key, value = links.Last()
	}
	for ; key != nil; key, value = links.Prev() {
		if isSound(key, value) && bytes.Compare(key, from) <= 0 {
			return key, value
		}
	}
	return links.First()
}
