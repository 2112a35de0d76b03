package shortener

import (
	"context"
	"fmt"
	"iter"
	"maps"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
)

func shortenMany(t *testing.T, s *Shortener, n int) []Link {
	t.Helper()
	links := make([]Link, n)
	for i := range links {
		links[i] = shorten(t, s, Request{URL: fmt.Sprint(page, i)})
	}
	return links
}

func TestCopyBringsABackupUpToDate(t *testing.T) {
	for _, f := range []fault{none, loseReply, repeat} {
		synctest.Test(t, func(t *testing.T) {
			ctx, live := t.Context(), NewMemoryStore()
			backup := firstTry(f)
			s := newShortener(t, live, Config{Strategy: MD5Codes()})
			links := shortenMany(t, s, 200)
			n, err := Copy(ctx, backup, live)
			require.NoError(t, err)
			require.Equal(t, 200, n)
			require.Equal(t, live.records, backup.records)

			time.Sleep(time.Hour)
			require.NoError(t, s.Revoke(ctx, links[150].Code))
			shortenMany(t, s, 100)
			shorten(t, s, Request{URL: page})
			want := maps.Clone(live.records)
			_, err = Copy(ctx, live, backup)
			require.NoError(t, err)
			require.Equal(t, want, live.records, "an old backup undoes nothing")
			_, err = Copy(ctx, backup, live)
			require.NoError(t, err)
			require.Equal(t, want, backup.records)
		})
	}
}

func TestCopyOverwritesNoLink(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		src, dst := NewMemoryStore(), NewMemoryStore()
		from, to := newShortener(t, src, Config{Retention: time.Second}), newShortener(t, dst, Config{Retention: time.Second})
		links := append(shortenMany(t, from, 100), shorten(t, from, Request{URL: page, Alias: "reused"}))
		shorten(t, from, Request{URL: page, Alias: "sale"})
		shorten(t, from, Request{URL: page, Alias: "old", TTL: time.Second})
		shorten(t, to, Request{URL: page + "2", Alias: "reused", TTL: time.Second})
		theirs := shorten(t, to, Request{URL: page + "2", Alias: "sale"})
		time.Sleep(2 * time.Second)

		n, err := Copy(t.Context(), dst, src)
		require.ErrorIs(t, err, ErrExists)
		require.ErrorContains(t, err, `"sale"`)
		require.Equal(t, 101, n)
		requireResolves(t, to, append(links, theirs)...)
		require.ErrorIs(t, resolveErr(t, to, "old"), ErrNotFound)
	})
}

// Each history goes on from a link that both stores hold. A letter is an edit to
// that URL, '-' and '+' shorten and lengthen its life, and '!' revokes it. The
// second store's comes a second after the first's.
func TestCopyKeepsTheLaterState(t *testing.T) {
	for _, c := range []struct {
		first, second string
		winner        int
	}{
		{"a", "", 0}, {"-", "", 0}, {"+", "", 0}, {"zyxa-", "", 0}, {"abc", "d", 1}, {"+", "-", 1},
		{"!", "a+", 0}, {"-!", "", 0}, {"a+", "!", 1}, {"a!", "b!", 1},
	} {
		for from := range 2 {
			synctest.Test(t, func(t *testing.T) {
				ctx, stores := t.Context(), [2]*MemoryStore{NewMemoryStore(), NewMemoryStore()}
				shorten(t, newShortener(t, stores[0], Config{}), Request{URL: page, Alias: "x", Owner: "ann", TTL: day})
				must(Copy(ctx, stores[1], stores[0]))
				for i, history := range []string{c.first, c.second} {
					s := newShortener(t, stores[i], Config{})
					for _, step := range history {
						switch step {
						case '!':
							require.NoError(t, s.Revoke(ctx, "x"))
						case '-':
							update(t, s, "x", Change{TTL: time.Hour})
						case '+':
							update(t, s, "x", Change{TTL: 2 * day})
						default:
							update(t, s, "x", Change{URL: page + string(step)})
						}
					}
					time.Sleep(time.Second)
				}
				want := stores[c.winner].records["x"]
				want.KeepUntil = later(want.KeepUntil, stores[1-c.winner].records["x"].KeepUntil)
				for _, src := range []int{from, 1 - from} {
					require.Equal(t, 1, must(Copy(ctx, stores[1-src], stores[src])))
					got := stores[1-src].records["x"]
					got.Revision = want.Revision
					require.Equal(t, want, got, "%+v", c)
				}
			})
		}
	}
}

// These links are made in the same millisecond, and end with the same URL.
func TestCopyNeverMergesTwoLinks(t *testing.T) {
	for _, other := range []Request{{URL: page + "2", Alias: "x"}, {URL: page, Alias: "x", Owner: "bob"}} {
		synctest.Test(t, func(t *testing.T) {
			a, b := NewMemoryStore(), NewMemoryStore()
			shorten(t, newShortener(t, a, Config{}), Request{URL: page, Alias: "x"})
			s := newShortener(t, b, Config{})
			update(t, s, shorten(t, s, other).Code, Change{URL: page})
			for _, stores := range [][2]Store{{a, b}, {b, a}} {
				_, err := Copy(t.Context(), stores[0], stores[1])
				require.ErrorIs(t, err, ErrExists)
			}
		})
	}
}

func TestCopyFailures(t *testing.T) {
	store := NewMemoryStore()
	shortenMany(t, newShortener(t, store, Config{}), 1000)
	down := &faultyStore{MemoryStore: NewMemoryStore(), onRead: always(fail), onWrite: always(fail)}
	_, err := Copy(t.Context(), down, store)
	requireFailure(t, err, errDown)
	require.Less(t, down.writes.Load(), int64(1000))
	_, err = Copy(t.Context(), store, down)
	requireFailure(t, err, errDown)

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = Copy(ctx, NewMemoryStore(), store)
	requireFailure(t, err, context.Canceled)
}

// A damagedStore cannot read or write the record with one code.
type damagedStore struct {
	*MemoryStore
	code string
}

func (s damagedStore) Get(ctx context.Context, code string) (Record, error) {
	if code == s.code {
		return Record{}, ErrCorrupt
	}
	return s.MemoryStore.Get(ctx, code)
}

func (s damagedStore) All(ctx context.Context) iter.Seq2[Record, error] {
	return func(yield func(Record, error) bool) {
		for r, err := range s.MemoryStore.All(ctx) {
			if r.Code != s.code && !yield(r, err) {
				return
			}
		}
		yield(Record{}, ErrCorrupt)
	}
}

func TestCopyGoesPastDamage(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, f := t.Context(), fleet{}
		s := f.open(t, "ab")
		links := shortenMany(t, s, 300)
		bad := links[0].Code
		require.Equal(t, 'a', f.places(t)[bad])
		shards := f.shards("ab")
		shards[0].Store = damagedStore{f['a'].MemoryStore, bad}
		damaged, err := OpenSharded(ctx, shards...)
		require.NoError(t, err)

		slow := &faultyStore{MemoryStore: NewMemoryStore(), onWrite: func() fault { time.Sleep(time.Second); return none }}
		n, err := Copy(ctx, slow, damaged)
		requireFailure(t, err, ErrCorrupt)
		require.Equal(t, 299, n)
		requireResolves(t, newShortener(t, slow, Config{}), links[1:]...)

		dst := damagedStore{NewMemoryStore(), bad}
		require.NoError(t, dst.Create(ctx, f['a'].records[bad]))
		n, err = Copy(ctx, dst, s.store)
		requireFailure(t, err, ErrCorrupt)
		require.Equal(t, 299, n)
		requireResolves(t, newShortener(t, dst, Config{}), links[1:]...)
	})
}
