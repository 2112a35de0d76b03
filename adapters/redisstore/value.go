package redisstore

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"time"

	"github.com/sysalgo/sysalgo/shortener"
)

// A value is laid out as follows. Numbers are big-endian, and times are Unix
// milliseconds.
//
//	version  revision  flags  created  expires  keep until  URL  checksum
//	1 byte   8         1      6        6        6           any  4
//
// The checksum is the CRC-32C of all that comes before it, then the code.
const (
	version = 1

	revisionAt   = 1
	flagsAt      = revisionAt + 8
	timesAt      = flagsAt + 1
	timeSize     = 6
	urlAt        = timesAt + 3*timeSize
	checksumSize = 4

	sharedFlag  = 1
	revokedFlag = 2
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

func encode(r shortener.Record) ([]byte, error) {
	// The code borrows the checksum's place, so that one pass covers both.
	b := make([]byte, 0, urlAt+len(r.URL)+max(len(r.Code), checksumSize))
	b = binary.BigEndian.AppendUint64(append(b, version), r.Revision)
	var flags byte
	if r.Shared {
		flags |= sharedFlag
	}
	if r.Revoked {
		flags |= revokedFlag
	}
	b = append(b, flags)
	for _, t := range [...]time.Time{r.Created, r.Expires, r.KeepUntil} {
		ms := t.UnixMilli()
		if ms < 0 || ms >= 1<<(8*timeSize) {
			return nil, fmt.Errorf("redisstore: the time %v of %q is out of range", t, r.Code)
		}
		b = binary.BigEndian.AppendUint16(b, uint16(ms>>32))
		b = binary.BigEndian.AppendUint32(b, uint32(ms))
	}
	b = append(b, r.URL...)
	return binary.BigEndian.AppendUint32(b, crc32.Checksum(append(b, r.Code...), castagnoli)), nil
}

func decode(code, value string) (shortener.Record, error) {
	end := len(value) - checksumSize
	if end < urlAt || value[0] != version || value[flagsAt]&^(sharedFlag|revokedFlag) != 0 {
		return shortener.Record{}, fmt.Errorf("redisstore: the value of %q is not a link of version %d", code, version)
	}
	if crc32.Checksum([]byte(value[:end]+code), castagnoli) != uint32(bigEndian(value[end:])) {
		return shortener.Record{}, fmt.Errorf("redisstore: the value of %q is damaged", code)
	}
	timeAt := func(i int) time.Time {
		return time.UnixMilli(int64(bigEndian(value[timesAt+i*timeSize:][:timeSize]))).UTC()
	}
	return shortener.Record{
		Link:      shortener.Link{Code: code, URL: value[urlAt:end], Created: timeAt(0), Expires: timeAt(1)},
		Revision:  bigEndian(value[revisionAt:flagsAt]),
		Shared:    value[flagsAt]&sharedFlag != 0,
		Revoked:   value[flagsAt]&revokedFlag != 0,
		KeepUntil: timeAt(2),
	}, nil
}

// bigEndian reads a number of up to eight bytes.
func bigEndian(s string) (n uint64) {
	for i := range len(s) {
		n = n<<8 | uint64(s[i])
	}
	return n
}
