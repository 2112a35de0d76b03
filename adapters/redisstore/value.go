package redisstore

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"time"

	"github.com/sysalgo/sysalgo/adapters/internal/records"
	"github.com/sysalgo/sysalgo/shortener"
)

// A value is laid out as follows. Numbers are big-endian, and times are Unix
// milliseconds.
//
//	version  revision  flags  created  expires  keep until
//	1 byte   8         1      6        6        6
//
//	edited   origin  owner's length  owner  URL  checksum
//	6 bytes  8       2               any    any  4
//
// The checksum is the CRC-32C of all that comes before it, then the code.
// Version 1, which is only read, lacks the four fields before the URL.
const (
	v1, v2 = 1, 2

	revisionAt  = 1
	flagsAt     = revisionAt + 8
	createdAt   = flagsAt + 1
	expiresAt   = createdAt + timeSize
	keepUntilAt = expiresAt + timeSize
	urlAtV1     = keepUntilAt + timeSize

	editedAt    = urlAtV1
	originAt    = editedAt + timeSize
	ownerSizeAt = originAt + 8
	ownerAt     = ownerSizeAt + 2

	timeSize     = 6
	maxMillis    = 1<<(8*timeSize) - 1
	checksumSize = 4

	sharedFlag  = 1
	revokedFlag = 2
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

func encode(r shortener.Record) ([]byte, error) {
	edited := records.EditedAt(r)
	for _, t := range [...]time.Time{r.Created, r.Expires, r.KeepUntil, edited} {
		if ms := t.UnixMilli(); ms < 0 || ms > maxMillis {
			return nil, fmt.Errorf("redisstore: the time %v of %q is out of range", t, r.Code)
		}
	}
	if len(r.Owner) > shortener.MaxOwnerBytes {
		return nil, fmt.Errorf("redisstore: the owner of %q is over %d bytes", r.Code, shortener.MaxOwnerBytes)
	}
	var flags byte
	if r.Shared {
		flags |= sharedFlag
	}
	if r.Revoked {
		flags |= revokedFlag
	}
	// The code borrows the checksum's place, so that one pass covers both.
	b := make([]byte, 0, ownerAt+len(r.Owner)+len(r.URL)+max(len(r.Code), checksumSize))
	b = append(binary.BigEndian.AppendUint64(append(b, v2), r.Revision), flags)
	b = appendTime(appendTime(appendTime(b, r.Created), r.Expires), r.KeepUntil)
	b = binary.BigEndian.AppendUint64(appendTime(b, edited), r.Origin)
	b = append(binary.BigEndian.AppendUint16(b, uint16(len(r.Owner))), r.Owner...)
	b = append(b, r.URL...)
	return binary.BigEndian.AppendUint32(b, crc32.Checksum(append(b, r.Code...), castagnoli)), nil
}

func decode(code, value string) (shortener.Record, error) {
	end := len(value) - checksumSize
	if end < urlAtV1 || value[0] != v1 && value[0] != v2 || value[flagsAt]&^(sharedFlag|revokedFlag) != 0 {
		return damaged(code, "is not a link of version 1 or 2")
	}
	if crc32.Checksum([]byte(value[:end]+code), castagnoli) != uint32(bigEndian(value[end:])) {
		return damaged(code, "fails its checksum")
	}
	r := shortener.Record{
		Link:      shortener.Link{Code: code, URL: value[urlAtV1:end], Created: timeAt(value, createdAt), Expires: timeAt(value, expiresAt)},
		Revision:  bigEndian(value[revisionAt:flagsAt]),
		Shared:    value[flagsAt]&sharedFlag != 0,
		Revoked:   value[flagsAt]&revokedFlag != 0,
		KeepUntil: timeAt(value, keepUntilAt),
	}
	if value[0] == v1 {
		return r, nil
	}
	if end < ownerAt {
		return damaged(code, "is cut short")
	}
	urlAt := ownerAt + int(bigEndian(value[ownerSizeAt:ownerAt]))
	if urlAt > min(end, ownerAt+shortener.MaxOwnerBytes) {
		return damaged(code, "has too long an owner")
	}
	r.Edited, r.Origin = records.Edited(timeAt(value, editedAt)), bigEndian(value[originAt:ownerSizeAt])
	r.Owner, r.URL = value[ownerAt:urlAt], value[urlAt:end]
	return r, nil
}

func damaged(code, how string) (shortener.Record, error) {
	return shortener.Record{}, fmt.Errorf("redisstore: the value of %q %s: %w", code, how, shortener.ErrCorrupt)
}

func appendTime(b []byte, t time.Time) []byte {
	ms := t.UnixMilli()
	return binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint16(b, uint16(ms>>32)), uint32(ms))
}

func timeAt(s string, at int) time.Time {
	return time.UnixMilli(int64(bigEndian(s[at : at+timeSize]))).UTC()
}

// bigEndian reads a number of up to eight bytes.
func bigEndian(s string) (n uint64) {
	for i := range len(s) {
		n = n<<8 | uint64(s[i])
	}
	return n
}
