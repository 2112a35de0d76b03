package boltstore

import (
	"bytes"
	"cmp"
	"context"
	"iter"
	"slices"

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
	return func(yield func(shortener.Record, error) bool) {
		err := s.scan(ctx, func(body) bool { return true }, func(batch []shortener.Record) bool {
			return !slices.ContainsFunc(batch, func(r shortener.Record) bool { return !yield(r, nil) })
		})
		if err != nil {
			yield(shortener.Record{}, err)
		}
	}
}

// scan passes the records that keep accepts to use, a batch at a time and between
// transactions. If use returns false, scan returns nil at once.
func (s *Store) scan(ctx context.Context, keep func(body) bool, use func([]shortener.Record) bool) error {
	var batch []shortener.Record
	var damage error // of the first record that was passed over
	for from := []byte{}; from != nil; {
		err := s.read(ctx, func(r reader) error {
			code, value := seekBefore(r.links, from)
			for seen := 0; code != nil; code, value = r.links.Next() {
				b, err := bodyOf(code, value)
				if err != nil || bytes.Compare(code, from) < 0 { // damaged, or read already
					damage = cmp.Or(damage, err)
					continue
				}
				if seen++; seen > batchRecords && !bytes.Equal(code, from) {
					break
				}
				if keep(b) {
					batch = append(batch, b.record(string(code)))
				}
			}
			from = bytes.Clone(code)
			return nil
		})
		if len(batch) >= batchRecords || from == nil || err != nil {
			if !use(batch) {
				return nil
			}
			batch = batch[:0]
		}
		if err != nil {
			return err
		}
	}
	return s.describe(damage)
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
