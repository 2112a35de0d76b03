package shortener

import (
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
)

// The codes were worked out apart from this package, with Python and OpenSSL.
func TestGoldenCodes(t *testing.T) {
	for name, want := range map[string][]string{
		"md5":     {"EbsXshf", "Mme9OUM", "bY74v9Y"},
		"hmac":    {"uAXkPQK", "kyCIoev", "PkihLZ5"},
		"counter": {"DBEnDrz", "TwLA1RA", "J2qS3uI"},
	} {
		store := NewMemoryStore()
		s := newShortener(t, store, Config{Strategy: strategies(store)[name]})
		first := shorten(t, s, Request{URL: page})
		require.NoError(t, s.Revoke(t.Context(), first.Code))
		got := []string{first.Code, shorten(t, s, Request{URL: page}).Code, shorten(t, s, Request{URL: page, TTL: time.Hour}).Code}
		require.Equal(t, want, got, name)
	}
	require.Equal(t, []string{"0000000", "0000010", "zzzzzzz"}, []string{encode(0), encode(62), encode(codeSpace - 1)})
}

func TestCodesAreEvenlySpread(t *testing.T) {
	shuffle, n := newPermutation(testKey, codeSpace), uint64(0)
	for name, next := range map[string]func() string{
		"random":  randomCode,
		"counter": func() string { n++; return encode(shuffle.apply(n)) },
	} {
		var counts [codeChars][62]int
		for range 62_000 {
			for i, c := range next() {
				counts[i][strings.IndexRune(alphabet, c)]++
			}
		}
		for i := range counts {
			for _, count := range counts[i] {
				require.InDelta(t, 1000, count, 250, "%s, character %d", name, i) // eight deviations
			}
		}
	}
}

func TestPermutationIsABijection(t *testing.T) {
	sizes := []uint64{62 * 62, 1<<12 - 1, 1 << 12, 1<<12 + 1, 1 << 16}
	for size := range uint64(130) {
		sizes = append(sizes, size+1)
	}
	for _, size := range sizes {
		p, seen := newPermutation(testKey, size), make([]bool, size)
		for n := range size {
			place := p.apply(n)
			if seen[place] {
				t.Fatalf("size %d: %d is reached twice", size, place)
			}
			seen[place] = true
		}
	}
	require.Equal(t, 21, newPermutation(testKey, codeSpace).half)
	require.NotEqual(t, newPermutation(testKey, codeSpace).apply(0), newPermutation([]byte("another key"), codeSpace).apply(0))
}

func TestSharedLinks(t *testing.T) {
	for _, f := range []fault{none, loseReply, repeat} {
		synctest.Test(t, func(t *testing.T) {
			store := firstTry(f)
			s := newShortener(t, store, Config{Strategy: HMACCodes(testKey), TTL: time.Hour, Retention: time.Minute})
			first := shorten(t, s, Request{URL: page})
			require.Equal(t, first, shorten(t, s, Request{URL: " " + page, TTL: time.Hour}))
			require.NotEqual(t, first.Code, shorten(t, s, Request{URL: page, TTL: time.Second}).Code)

			time.Sleep(time.Hour - time.Millisecond)
			again := shorten(t, s, Request{URL: page})
			require.Equal(t, Link{first.Code, page, first.Created, time.Now().UTC().Add(time.Hour)}, again)
			time.Sleep(time.Hour - time.Millisecond)
			_, err := s.Sweep(t.Context())
			require.NoError(t, err)
			requireResolves(t, s, again)

			time.Sleep(time.Millisecond)
			fresh := shorten(t, s, Request{URL: page})
			require.NotEqual(t, first.Code, fresh.Code)
			require.Equal(t, fresh, shorten(t, s, Request{URL: page}))
			require.ErrorIs(t, resolveErr(t, s, first.Code), ErrGone)
		})
	}
}

func TestHashCollisions(t *testing.T) {
	for _, squatter := range []Record{
		{Link: Link{URL: page + "2"}, Shared: true}, // another URL with the same hash
		{Link: Link{URL: page}},                     // someone's alias, which is theirs to revoke
	} {
		store := NewMemoryStore()
		squatter.Code, squatter.Expires = "EbsXshf", time.Now().Add(time.Hour)
		require.NoError(t, store.Create(t.Context(), squatter))
		s := newShortener(t, store, Config{Strategy: MD5Codes()})
		for range 2 {
			require.Equal(t, "Mme9OUM", shorten(t, s, Request{URL: page}).Code)
		}
		requireResolves(t, s, squatter.Link)
	}
}

func TestURLThatHasUsedAllItsCodes(t *testing.T) {
	store := NewMemoryStore()
	s := newShortener(t, store, Config{Strategy: MD5Codes()})
	for range hashProbes + 3 {
		require.NoError(t, s.Revoke(t.Context(), shorten(t, s, Request{URL: page}).Code))
	}
	require.Len(t, store.records, hashProbes+3)
}

func TestRaceForOneURL(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := &faultyStore{MemoryStore: NewMemoryStore(), replyDelay: 20 * time.Millisecond}
		s := newShortener(t, store, Config{Strategy: MD5Codes()})
		links, errs := make([]Link, 32), make([]error, 32)
		together(32, func(i int) {
			time.Sleep(time.Duration(i/2) * time.Millisecond)
			links[i], errs[i] = s.Shorten(t.Context(), Request{URL: page})
		})
		require.Equal(t, make([]error, 32), errs)
		require.Len(t, store.records, 1)
		for _, link := range links {
			require.False(t, store.records[link.Code].Expires.Before(link.Expires))
		}
	})
}

func TestSharedLinkSweptWhileItIsExtended(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := &faultyStore{MemoryStore: NewMemoryStore()}
		s := newShortener(t, store, Config{Strategy: MD5Codes()})
		shorten(t, s, Request{URL: page})
		time.Sleep(time.Second)
		store.onWrite = func() fault {
			if store.writes.Load() == 3 { // the swap
				clear(store.records)
			}
			return none
		}
		requireResolves(t, s, shorten(t, s, Request{URL: page}))
	})
}

func TestCounterGoesBack(t *testing.T) {
	store := NewMemoryStore()
	var links []Link
	for run := range 2 {
		s := newShortener(t, store, Config{Strategy: CounterCodes(NewMemoryStore(), testKey)})
		for i := range 2 * maxAttempts {
			links = append(links, shorten(t, s, Request{URL: fmt.Sprint(page, run, "/", i)}))
		}
		requireResolves(t, s, links...)
	}
}

func TestCounterPastTheLastCode(t *testing.T) {
	s := newShortener(t, NewMemoryStore(), Config{Strategy: CounterCodes(&MemoryStore{counter: codeSpace - 1}, testKey)})
	require.Equal(t, encode(newPermutation(testKey, codeSpace).apply(codeSpace-1)), shorten(t, s, Request{URL: page}).Code)
	requireResolves(t, s, shorten(t, s, Request{URL: page}))
}
