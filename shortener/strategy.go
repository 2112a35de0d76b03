package shortener

import (
	"context"
	"crypto/hmac"
	"crypto/md5"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"hash"
	"io"
	"slices"
	"time"
)

const (
	alphabet  = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
	codeChars = 7
	codeSpace = 62 * 62 * 62 * 62 * 62 * 62 * 62

	hashProbes  = 16 // codes that a URL hashes to
	minKeyBytes = 16
)

// A Strategy is a way to make codes. Each makes 7 base62 characters and never
// overwrites a link, so servers that share a store may use different ones.
// The zero Strategy is [RandomCodes]. A Strategy does not change, and may be
// used in any number of Configs.
type Strategy struct {
	build func() (generator, error)
}

// A generator proposes a code, and says whether others who ask for the URL should
// share it. Attempts count from 0. A ttl of 0 is the default TTL.
type generator func(ctx context.Context, url string, ttl time.Duration, attempt int) (code string, shared bool)

func (s Strategy) newGenerator() (generator, error) {
	if s.build != nil {
		return s.build()
	}
	return func(context.Context, string, time.Duration, int) (string, bool) { return randomCode(), false }, nil
}

// RandomCodes draws each code from crypto/rand. It needs no key and no
// coordination, and suits almost every service.
func RandomCodes() Strategy { return Strategy{} }

// MD5Codes derives the code from the MD5 of the URL, so that everyone who asks for
// a URL shares one link. Anyone who knows a URL can compute its code, and so learn
// whether it has been shortened. [HMACCodes] prevents that.
//
// Each request restarts the link's lifetime. A request with its own TTL shares a
// link only with others that have that TTL, and an alias is never shared.
//
// If the code holds another URL, or a link that is gone, the URL is hashed again
// with a counter. After 16 tries it gets a random code. Once the record that held
// the first code is swept, the URL can get a second link there.
func MD5Codes() Strategy {
	return Strategy{func() (generator, error) { return hashGenerator(md5.New), nil }}
}

// HMACCodes is like [MD5Codes], but uses HMAC-SHA256, so that only holders of
// the key can compute a code. The key is at least 16 secret bytes, the same on
// every server.
func HMACCodes(key []byte) Strategy {
	key = slices.Clone(key)
	return Strategy{func() (generator, error) {
		return hashGenerator(func() hash.Hash { return hmac.New(sha256.New, key) }), checkKey(key)
	}}
}

// CounterCodes numbers the links, and passes each number through a permutation
// of all the codes that only holders of the key can compute. The key is at
// least 16 secret bytes, the same on every server.
//
// Numbers are leased from l a million at a time. The call that uses the middle
// of a range fetches the next, while other calls go on. If l fails or takes over
// a second, links get random codes, and l is asked again after five seconds. A
// link also gets a random code if its own is taken.
func CounterCodes(l Leaser, key []byte) Strategy {
	key = slices.Clone(key)
	return Strategy{func() (generator, error) {
		if l == nil {
			return nil, errors.New("shortener: the Leaser is nil")
		}
		numbers := &counter{leaser: l, size: leaseSize}
		shuffle := newPermutation(key, codeSpace)
		return func(ctx context.Context, _ string, _ time.Duration, attempt int) (string, bool) {
			// After a restore, a long run of the numbers ahead may be taken too.
			if attempt == 0 {
				if n, ok := numbers.take(ctx); ok && n < codeSpace {
					return encode(shuffle.apply(n)), false
				}
			}
			return randomCode(), false
		}, checkKey(key)
	}}
}

func checkKey(key []byte) error {
	if len(key) < minKeyBytes {
		return fmt.Errorf("shortener: the key has %d bytes, and needs at least %d", len(key), minKeyBytes)
	}
	return nil
}

func hashGenerator(newHash func() hash.Hash) generator {
	return func(_ context.Context, url string, ttl time.Duration, attempt int) (string, bool) {
		if attempt >= hashProbes {
			return randomCode(), false
		}
		h := newHash()
		_, _ = io.WriteString(h, url) // a hash never fails
		if ttl != 0 || attempt != 0 {
			_, _ = fmt.Fprintf(h, "\n%d\n%d", ttl.Nanoseconds(), attempt) // no URL has a newline
		}
		return encode(binary.BigEndian.Uint64(h.Sum(nil)) % codeSpace), true
	}
}

func randomCode() string {
	for {
		if n := randomUint64() >> (64 - 42); n < codeSpace { // four times in five
			return encode(n)
		}
	}
}

// encode writes n in base62, most significant digit first.
func encode(n uint64) string {
	var code [codeChars]byte
	for i := codeChars - 1; i >= 0; i-- {
		code[i] = alphabet[n%62]
		n /= 62
	}
	return string(code[:])
}
