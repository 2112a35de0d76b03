package boltstore

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"iter"

	bolt "go.etcd.io/bbolt"

	"github.com/sysalgo/sysalgo/shortener"
)

// pageRecords is how many records a scan reads in one transaction. A long one
// would stop the file from growing and its free pages from being reused.
const pageRecords = 512

// All yields the records in byte order of their codes. It holds no transaction
// while the loop body runs, so the body may call the store. It passes over
// damaged records, and then yields an [ErrCorrupt] that names the first.
func (s *Store) All(ctx context.Context) iter.Seq2[shortener.Record, error] {
	return func(yield func(shortener.Record, error) bool) {
		var scan scan
		var page []shortener.Record
		logged := s.log.sorted()
		takeLogged := func() {
			if b, err := logged[0].body(); err != nil {
				scan.damage = cmp.Or(scan.damage, err)
			} else {
				page = append(page, b.record(logged[0].code))
			}
			logged = logged[1:]
		}
		for !scan.done {
			page = page[:0]
			err := s.scanPage(ctx, &scan, func(key []byte, b body) {
				overruled := false
				for len(logged) > 0 && logged[0].code <= string(key) {
					overruled = logged[0].code == string(key)
					takeLogged()
				}
				if !overruled {
					page = append(page, b.record(string(key)))
				}
			})
			for scan.done && len(logged) > 0 {
				takeLogged()
			}
			for _, r := range page {
				if !yield(r, nil) {
					return
				}
			}
			if err != nil {
				yield(shortener.Record{}, err)
				return
			}
		}
		if err := scan.fault(); err != nil {
			yield(shortener.Record{}, s.describe(err))
		}
	}
}

// A scan is a pass over the links bucket. The zero scan is at the start.
type scan struct {
	from []byte // the key that starts the next page
	done bool

	damage   error // the first record that was passed over
	disorder error // the first sound record that was out of its place
}

func (sc *scan) fault() error { return cmp.Or(sc.damage, sc.disorder) }

// scanPage visits the next page of sound records.
func (s *Store) scanPage(ctx context.Context, sc *scan, visit func(key []byte, b body)) error {
	return s.view(ctx, func(r reader) error {
		var greatest []byte
		visited := 0
		for key, value := seekBefore(r.links, sc.from); key != nil; key, value = r.links.Next() {
			b, err := bodyOf(key, value)
			switch {
			case err != nil:
				sc.damage = cmp.Or(sc.damage, err)
				continue
			case visited == 0 && bytes.Compare(key, sc.from) < 0:
				continue
			case bytes.Compare(key, greatest) <= 0:
				sc.disorder = cmp.Or(sc.disorder, fmt.Errorf("%w: record %s is out of order", ErrCorrupt, quote(key)))
			case visited >= pageRecords:
				sc.from = bytes.Clone(key)
				return nil
			default:
				greatest = key
			}
			visit(key, b)
			visited++
		}
		sc.done = true
		return nil
	})
}

// seekBefore moves to the record with the key from, or else to one before its
// place. A damaged key can send bbolt's search past that place.
func seekBefore(links *bolt.Cursor, from []byte) (key, value []byte) {
	if len(from) == 0 {
		return links.First()
	}
	if key, value = links.Seek(from); key == nil {
		key, value = links.Last()
	}
	for ; key != nil; key, value = links.Prev() {
		if _, err := bodyOf(key, value); err == nil && bytes.Compare(key, from) <= 0 {
			return key, value
		}
	}
	return links.First()
}
