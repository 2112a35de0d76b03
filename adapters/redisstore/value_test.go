package redisstore

import (
	"encoding/binary"
	"hash/crc32"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/adapters/internal/linktest"
	"github.com/sysalgo/sysalgo/shortener"
)

const goldenValue = "\x01" + "\xf1\x02\x03\x04\x05\x06\x07\x08" + "\x02" +
	"\x00\x00\x00\x00\x00\x00" + "\x01\x8b\xcf\xe5\x68\x7b" + "\xe6\x77\xd2\x1f\xdb\xff" +
	"https://go.dev/" + "\x14\xc1\x0a\x49"

var golden = shortener.Record{
	Link: shortener.Link{
		Code:    "aB3",
		URL:     "https://go.dev/",
		Created: time.UnixMilli(0).UTC(),
		Expires: time.UnixMilli(1_700_000_000_123).UTC(),
	},
	Revision:  0xf102030405060708,
	Revoked:   true,
	KeepUntil: time.Date(9999, 12, 31, 23, 59, 59, 999e6, time.UTC),
}

func TestGoldenValue(t *testing.T) {
	r, err := decode(golden.Code, goldenValue)
	require.NoError(t, err)
	require.Equal(t, golden, r)
}

func TestDamagedValue(t *testing.T) {
	for bit := range 8 * len(goldenValue) {
		flipped := []byte(goldenValue)
		flipped[bit/8] ^= 1 << (bit % 8)
		_, err := decode(golden.Code, string(flipped))
		require.Error(t, err, "bit %d", bit)
	}
	for size := range len(goldenValue) {
		_, err := decode(golden.Code, goldenValue[:size])
		require.Error(t, err, "%d bytes", size)
	}
	_, err := decode("other", goldenValue)
	require.EqualError(t, err, `redisstore: the value of "other" fails its checksum: damaged data`)
}

func TestTimeOutOfRange(t *testing.T) {
	r := golden
	r.KeepUntil = time.Time{}
	_, err := encode(r)
	require.ErrorContains(t, err, "0001-01-01")
}

func TestOwnerTooLong(t *testing.T) {
	_, err := encode(owned("a", strings.Repeat("x", shortener.MaxOwnerBytes+1)))
	require.ErrorContains(t, err, "over 256 bytes")
}

func FuzzDecode(f *testing.F) {
	f.Add(golden.Code, goldenValue[:len(goldenValue)-checksumSize])
	for _, r := range append(linktest.V2(), golden) {
		value, err := encode(r)
		require.NoError(f, err)
		f.Add(r.Code, string(value[:len(value)-checksumSize]))
	}
	f.Fuzz(func(t *testing.T, code, body string) {
		_, _ = decode(code, body)
		value := binary.BigEndian.AppendUint32([]byte(body), crc32.Checksum([]byte(body+code), castagnoli))
		if r, err := decode(code, string(value)); err == nil && value[0] == v2 {
			again, err := encode(r)
			require.NoError(t, err)
			require.Equal(t, value, again)
		}
	})
}
