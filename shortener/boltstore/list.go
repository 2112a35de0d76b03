package boltstore

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"time"

	bolt "go.etcd.io/bbolt"

	"github.com/sysalgo/sysalgo/shortener"
)

// A key in the index is the length of the owner, the owner, the time of making
// and the code, so a list is a run of keys read backwards. Both numbers are
// big-endian, and the time has its sign bit flipped, so that they sort as bytes.
const ownerLengthBytes = 2

func indexKey[S string | []byte](owner S, created int64, code S) string {
	key := make([]byte, 0, 128) // most fit, and then it stays on the stack
	key = append(binary.BigEndian.AppendUint16(key, uint16(len(owner))), owner...)
	key = binary.BigEndian.AppendUint64(key, uint64(created^math.MinInt64))
	return string(append(key, code...))
}

func (b body) indexKey(code []byte) string {
	return indexKey(b.owner(), int64(b.number(createdAt)), code)
}

// codeIn returns the code in an index key.
func codeIn(key string) string {
	owner := int(binary.BigEndian.Uint16([]byte(key[:ownerLengthBytes])))
	return key[ownerLengthBytes+owner+numberBytes:]
}

// List returns the first n records of the owner that follow after, newest
// first, as [shortener.Store] describes. It costs about a Get for each.
func (s *Store) List(ctx context.Context, owner string, after shortener.Link, n int) ([]shortener.Record, error) {
	if n <= 0 {
		return nil, nil
	}
	if err := s.ready(ctx); err != nil || len(owner) > shortener.MaxOwnerBytes {
		return nil, s.describe(err)
	}
	low, high := indexKey(owner, math.MinInt64, ""), indexKey(owner, math.MaxInt64, "")
	if created := after.Created.UnixMilli(); after.Code != "" {
		high = indexKey(owner, created, after.Code)
		if after.Created.After(time.UnixMilli(created)) {
			high = indexKey(owner, created+1, "")
		}
	}

	logged := s.log.between(low, high, n)
	var page []shortener.Record
	err := s.view(ctx, func(r reader) error {
		index := r.tx.Bucket(indexBucket).Cursor()
		filed, err := seekBelow(index, high)
		for err == nil && len(page) < n {
			last := len(logged) - 1
			if last >= 0 && logged[last].indexKey >= filed {
				e := logged[last]
				if logged = logged[:last]; e.indexKey == filed {
					filed, err = stepBelow(index, filed)
				}
				page = append(page, body(e.value[:len(e.value)-sumBytes]).record(e.code))
				continue
			}
			if filed < low {
				break
			}
			if page, err = appendFiled(page, r.links, filed); err == nil {
				filed, err = stepBelow(index, filed)
			}
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return page, nil
}

// appendFiled appends the record that an index key stands for. It has none if
// a sweep has dropped the record, and has not yet come to the key.
func appendFiled(page []shortener.Record, links *bolt.Cursor, key string) ([]shortener.Record, error) {
	code := codeIn(key)
	b, err := find(links, []byte(code))
	if err == nil && b.indexKey([]byte(code)) == key {
		return append(page, b.record(code)), nil
	}
	if errors.Is(err, shortener.ErrNotFound) {
		err = nil
	}
	return page, err
}

// seekBelow moves to the last key below high, and returns it, or "". As in find,
// the keys on both sides of the place must be sound.
func seekBelow(index *bolt.Cursor, high string) (string, error) {
	if key, value := index.Seek([]byte(high)); key != nil {
		if _, err := unseal(key, value, 0); err != nil || string(key) < high {
			return "", errIndex
		}
	}
	return stepBelow(index, high)
}

// stepBelow moves back to a key that must be below high, and returns it, or "".
func stepBelow(index *bolt.Cursor, high string) (string, error) {
	key, value := index.Prev()
	if key == nil {
		return "", nil
	}
	if _, err := unseal(key, value, 0); err != nil || string(key) >= high {
		return "", errIndex
	}
	return string(key), nil
}

var errIndex = fmt.Errorf("%w: the index of owners is damaged", ErrCorrupt)
