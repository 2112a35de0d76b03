package boltstore

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"time"

	bolt "go.etcd.io/bbolt"

	"github.com/sysalgo/sysalgo/shortener"
)

// A body is a record as it is saved, less its checksum. Integers are
// little-endian, and times are Unix milliseconds.
type body []byte

// A body's fields are at these offsets.
const (
	revisionAt  = 0
	createdAt   = 8
	expiresAt   = 16
	keepUntilAt = 24
	flagsAt     = 32
	plainURLAt  = 33

	// With extendedFlag these come first, and the URL follows the owner.
	editedAt     = 33 // 0 if it never was
	originAt     = 41
	ownerBytesAt = 49 // uint16
	ownerAt      = 51
)

const (
	sharedFlag = 1 << iota
	revokedFlag
	extendedFlag
)

// encode returns r's key and value in the links bucket.
func encode(r shortener.Record) pair {
	var flags byte
	if r.Shared {
		flags |= sharedFlag
	}
	if r.Revoked {
		flags |= revokedFlag
	}
	if r.Owner != "" || !r.Edited.IsZero() || r.Origin != 0 {
		flags |= extendedFlag
	}
	b := make([]byte, 0, ownerAt+len(r.Owner)+len(r.URL)+sumBytes)
	b = binary.LittleEndian.AppendUint64(b, r.Revision)
	for _, t := range []time.Time{r.Created, r.Expires, r.KeepUntil} {
		b = binary.LittleEndian.AppendUint64(b, uint64(t.UnixMilli()))
	}
	b = append(b, flags)
	if flags&extendedFlag != 0 {
		var edited int64
		if !r.Edited.IsZero() {
			edited = r.Edited.UnixMilli()
		}
		b = binary.LittleEndian.AppendUint64(b, uint64(edited))
		b = binary.LittleEndian.AppendUint64(b, r.Origin)
		b = binary.LittleEndian.AppendUint16(b, uint16(len(r.Owner)))
		b = append(b, r.Owner...)
	}
	key := []byte(r.Code)
	return pair{key, withChecksum(key, append(b, r.URL...))}
}

// bodyOf checks a record's value, and returns its body.
func bodyOf(key, value []byte) (body, error) {
	content, err := verify(key, value, plainURLAt)
	if err != nil {
		return nil, err
	}
	b := body(content)
	if b.has(extendedFlag) && (len(b) < ownerAt || len(b) < b.urlAt()) {
		return nil, fmt.Errorf("%w: record %s is cut short", ErrCorrupt, quote(key))
	}
	return b, nil
}

func (b body) record(code string) shortener.Record {
	r := shortener.Record{
		Link:      shortener.Link{Code: code, URL: string(b[b.urlAt():]), Created: b.time(createdAt), Expires: b.time(expiresAt)},
		Revision:  b.number(revisionAt),
		Shared:    b.has(sharedFlag),
		Revoked:   b.has(revokedFlag),
		KeepUntil: b.time(keepUntilAt),
	}
	if b.has(extendedFlag) {
		r.Owner, r.Origin = string(b.owner()), b.number(originAt)
		if b.number(editedAt) != 0 {
			r.Edited = b.time(editedAt)
		}
	}
	return r
}

func (b body) has(flag byte) bool    { return b[flagsAt]&flag != 0 }
func (b body) number(at int) uint64  { return binary.LittleEndian.Uint64(b[at:]) }
func (b body) time(at int) time.Time { return time.UnixMilli(int64(b.number(at))).UTC() }

func (b body) urlAt() int {
	if !b.has(extendedFlag) {
		return plainURLAt
	}
	return ownerAt + int(binary.LittleEndian.Uint16(b[ownerBytesAt:]))
}

func (b body) owner() []byte {
	if !b.has(extendedFlag) {
		return nil
	}
	return b[ownerAt:b.urlAt()]
}

// find returns the body of a record in the links bucket, or shortener.ErrNotFound.
//
// A damaged key hides its record, and can send the search for others astray.
// So a code is missing only if the records on both sides of its place are sound.
func find(links *bolt.Cursor, key []byte) (body, error) {
	after, value := links.Seek(key)
	if after != nil {
		if b, err := bodyOf(after, value); err != nil || bytes.Equal(after, key) {
			return b, err
		}
	}
	before, value := links.Prev()
	if before != nil {
		if _, err := bodyOf(before, value); err != nil {
			return nil, err
		}
	}
	if after != nil && bytes.Compare(after, key) < 0 || before != nil && bytes.Compare(before, key) >= 0 {
		return nil, fmt.Errorf("%w: the records around %s are out of order", ErrCorrupt, quote(key))
	}
	return nil, shortener.ErrNotFound
}
