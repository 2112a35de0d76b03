package boltstore

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/sysalgo/sysalgo/shortener"
)

var errIndex = fmt.Errorf("%w: the index of owners is damaged", ErrCorrupt)

// A key in the index is the length of the owner, the owner, the time of making
// and the code, so a list is a run of keys read backwards. Both numbers are
// big-endian, and the time has its sign bit flipped, so that they sort as bytes.
const ownerLengthBytes = 2

func indexKey[S string | []byte](owner S, created int64, code S) []byte {
	key := make([]byte, 0, ownerLengthBytes+len(owner)+numberBytes+len(code))
	key = append(binary.BigEndian.AppendUint16(key, uint16(len(owner))), owner...)
	key = binary.BigEndian.AppendUint64(key, uint64(created^math.MinInt64))
	return append(key, code...)
}

// indexEntry returns a record's key in the index, whose value is only a checksum.
func (b body) indexEntry(code []byte) pair {
	key := indexKey(b.owner(), int64(b.number(createdAt)), code)
	return pair{key, withChecksum(key, nil)}
}

// List returns the first n records of the owner that follow after, newest
// first, as [shortener.Store] describes. It costs about a Get for each.
func (s *Store) List(ctx context.Context, owner string, after shortener.Link, n int) ([]shortener.Record, error) {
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

	var page []shortener.Record
	err := s.read(ctx, func(r reader) error {
		// As in find, the keys just outside the run must be sound too.
		index := r.tx.Bucket(indexBucket).Cursor()
		if key, value := index.Seek(high); key != nil && (!isSound(key, value) || bytes.Compare(key, high) < 0) {
			return errIndex
		}
		for key, value := index.Prev(); key != nil && len(page) < n; key, value = index.Prev() {
			if !isSound(key, value) || bytes.Compare(key, high) >= 0 {
				return errIndex
			}
			if bytes.Compare(key, low) < 0 {
				break
			}
			code := key[len(low):]
			b, err := find(r.links, code)
			if errors.Is(err, shortener.ErrNotFound) || err == nil && string(b.owner()) != owner {
				return errIndex
			}
			if err != nil {
				return err
			}
			page, high = append(page, b.record(string(code))), key
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return page, nil
}
