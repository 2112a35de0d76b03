package bitmap

import (
	"fmt"
	"math"

	"github.com/sysalgo/sysalgo/bitmap/internal/page"
)

// maxRedisID is the last bit of Redis's largest string, 512 MiB.
const maxRedisID uint64 = math.MaxUint32

// AppendRedis appends the string that Redis's GET returns after a SETBIT for
// each ID: ID 0 is the top bit of the first byte, and the string ends with the
// byte of the greatest ID. Its length, and so the time, follows that ID and
// not the count.
//
// It returns dst unchanged and an error if the string would be longer than
// maxBytes, or if an ID is above 2^32 - 1, the last that Redis allows.
func (b *Bitmap) AppendRedis(dst []byte, maxBytes int) ([]byte, error) {
	if maxBytes < 0 {
		return dst, fmt.Errorf("bitmap: the limit of %d bytes is negative", maxBytes)
	}
	last, ok := b.Max()
	if !ok {
		return dst, nil
	}
	if last > maxRedisID {
		return dst, fmt.Errorf("bitmap: ID %d is above %d, the last bit of a Redis string", last, maxRedisID)
	}
	size := int(last/8 + 1)
	if size > maxBytes {
		return dst, fmt.Errorf("bitmap: ID %d needs a Redis string of %d bytes, above the limit of %d", last, size, maxBytes)
	}
	dst = append(dst, make([]byte, size)...)
	s := dst[len(dst)-size:]
	scratch := page.NewScratch()
	defer scratch.Release()
	for p := range b.blocks {
		scratch.PutRedis(s[p.Base/8:], &p)
	}
	return dst, nil
}

// FromRedis returns the set of the bits that are 1 in a Redis string. Every
// string is valid. It takes time in proportion to the length, and keeps no
// reference to s.
func FromRedis(s []byte) *Bitmap {
	w := newBuilder()
	for base := uint64(0); len(s) > 0; base += page.BlockSize {
		var p page.Page
		p, s = w.FromRedis(base, s)
		w.add(&p)
	}
	b := w.finish()
	return &b
}
