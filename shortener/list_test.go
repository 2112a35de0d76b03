package shortener

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/url"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
)

// listAll returns the owner's links, read n at a time. It calls between after each page.
func listAll(t *testing.T, s *Shortener, owner string, n int, between func()) (links []Link) {
	t.Helper()
	for after := ""; ; between() {
		page, next, err := s.List(t.Context(), owner, after, n)
		require.NoError(t, err)
		require.True(t, len(page) > 0 || after == "", "no page but the first is empty")
		for _, r := range page {
			links = append(links, r.Link)
		}
		if after = next; next == "" {
			return links
		}
		require.Len(t, page, min(n, maxPage))
		require.Equal(t, url.QueryEscape(next), next)
	}
}

func TestListAgainstALog(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, rng, f := t.Context(), rand.New(rand.NewPCG(3, 3)), fleet{}
		s, want := f.open(t, "ab"), map[string][]Link{}
		for i := range 120 {
			owner := []string{"", "ann", "Ann"}[rng.IntN(3)]
			link := shorten(t, s, Request{URL: page, Alias: fmt.Sprintf("%03d", i), Owner: owner, TTL: time.Second})
			switch rng.IntN(4) {
			case 0:
				require.NoError(t, s.Revoke(ctx, link.Code))
			case 1:
				link = update(t, s, link.Code, Change{URL: page + "2", TTL: day})
			case 2:
				time.Sleep(time.Second)
			}
			want[owner] = slices.Insert(want[owner], 0, link)
		}
		// Shard a cannot sweep, so it keeps what the rebalance takes from it.
		members := f.shards("abc")
		members[0].Store = struct{ Store }{f['a']}
		for range 2 {
			for owner, links := range want {
				for _, n := range []int{1, 7, len(links), 500} {
					require.Equal(t, links, listAll(t, s, owner, n, func() {}))
				}
			}
			_, err := Rebalance(ctx, members)
			require.NoError(t, err)
			_, _, err = newShortener(t, must(newSharded(f.shards("ab"))), Config{}).List(ctx, "", "", 1)
			requireFailure(t, err, ErrMembers)
			s = f.open(t, "abc")
		}
		require.Empty(t, listAll(t, s, "bob", 5, nil))

		f['b'].onRead = always(fail)
		_, _, err := s.List(ctx, "ann", "", 1)
		requireFailure(t, err, errDown)
	})
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func TestPagesHoldWhileLinksComeAndGo(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newShortener(t, NewMemoryStore(), Config{Retention: time.Second})
		var lasting []Link
		for i := range 30 {
			lasting = slices.Insert(lasting, 0, shorten(t, s, Request{URL: page}))
			time.Sleep(time.Millisecond)
			shorten(t, s, Request{URL: page + "/brief", TTL: time.Duration(30-i) * time.Second})
			time.Sleep(time.Millisecond)
		}
		got := listAll(t, s, "", 3, func() {
			time.Sleep(2 * time.Second)
			must(s.Sweep(t.Context()))
			shorten(t, s, Request{URL: page})
		})
		require.Equal(t, lasting, slices.DeleteFunc(got, func(l Link) bool { return l.URL != page }))
	})
}

// A listCounter counts the records that it gives.
type listCounter struct {
	*MemoryStore
	listed int
}

func (s *listCounter) List(ctx context.Context, owner string, after Link, n int) ([]Record, error) {
	page, err := s.MemoryStore.List(ctx, owner, after, n)
	s.listed += len(page)
	return page, err
}

func TestPageReadsOneRecordMoreThanItGives(t *testing.T) {
	store := &listCounter{MemoryStore: NewMemoryStore()}
	s := newShortener(t, store, Config{})
	shortenMany(t, s, maxPage+5)
	require.Len(t, listAll(t, s, "", 1<<30, func() {}), maxPage+5)
	require.Equal(t, maxPage+1+5, store.listed)
}

func TestOwnedLinksAreNeverShared(t *testing.T) {
	for name, strategy := range strategies(NewMemoryStore()) {
		s, codes := newShortener(t, NewMemoryStore(), Config{Strategy: strategy}), map[string]bool{}
		for _, owner := range []string{"ann", "", "ann", "bob"} {
			r := inspect(t, s, shorten(t, s, Request{URL: page, Owner: owner}).Code)
			require.Equal(t, owner, r.Owner, name)
			require.False(t, r.Shared && owner != "", name)
			codes[r.Code] = true
		}
		require.Len(t, codes, 4, name)
	}
}

func TestBadLists(t *testing.T) {
	s := newShortener(t, NewMemoryStore(), Config{})
	longest := strings.Repeat("a", MaxOwnerBytes)
	require.Equal(t, []Link{shorten(t, s, Request{URL: page, Owner: longest})}, listAll(t, s, longest, 1, nil))
	for _, owner := range []string{longest + "a", "\xff"} {
		_, err := s.Shorten(t.Context(), Request{URL: page, Owner: owner})
		require.ErrorIs(t, err, ErrInvalid)
		_, _, err = s.List(t.Context(), owner, "", 1)
		require.ErrorIs(t, err, ErrInvalid)
	}
	for after, n := range map[string]int{"": 0, "1.a": -1, "a": 1, "1.": 1, "-1.a": 1, "1.a b": 1, "253402300800000.a": 1} {
		_, _, err := s.List(t.Context(), "", after, n)
		require.ErrorIs(t, err, ErrInvalid, after)
	}
}

func FuzzParseCursor(f *testing.F) {
	f.Add("1798314108196.Jc7ZXxu")
	f.Add("9223372036854775807.a")
	f.Fuzz(func(t *testing.T, text string) {
		if l, err := parseCursor(text); err == nil && text != "" {
			require.True(t, isCode(l.Code) && l.Created.Year() >= 1970 && l.Created.Year() <= 9999)
			require.Equal(t, l, must(parseCursor(cursor(l))))
		}
	})
}
