package shortener

import (
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestRebalanceMovesOnlyWhatItMust(t *testing.T) {
	ctx, f := t.Context(), fleet{}
	links := shortenMany(t, f.open(t, "abc"), 1000)
	for _, step := range []struct {
		members, leaving string
		changed          rune
	}{{"abcd", "", 'd'}, {"abcd", "", 0}, {"acd", "b", 'b'}, {"abcd", "", 'b'}} {
		before, writes := f.places(t), int64(0)
		for _, store := range f {
			store.writes.Store(0)
		}
		moved, err := Rebalance(ctx, f.shards(step.members), f.shards(step.leaving)...)
		require.NoError(t, err)
		for _, store := range f {
			writes += store.writes.Load()
		}
		require.LessOrEqual(t, writes, int64(2*moved+4*len(f)))

		after, changed := f.places(t), 0
		for code, from := range before {
			if to := after[code]; to != from {
				require.Contains(t, []rune{from, to}, step.changed)
				changed++
			}
		}
		require.Equal(t, changed, moved)
		requireResolves(t, f.open(t, step.members), links...)
	}
}

func TestRebalanceCanStopAnywhere(t *testing.T) {
	stride := 1
	if testing.Short() {
		stride = 3
	}
	for limit, finished := int64(0), false; !finished; limit += int64(stride) {
		for _, undo := range []bool{false, true} {
			ctx, f := t.Context(), fleet{}
			s := f.open(t, "ab")
			links := shortenMany(t, s, 20)
			require.NoError(t, s.Revoke(ctx, links[0].Code))

			var writes atomic.Int64
			f.shards("c")
			for _, store := range f {
				store.onWrite = func() fault {
					if writes.Add(1) > limit {
						return fail
					}
					return fault(limit%2*(writes.Load()%2)) * loseReply
				}
			}
			_, err := Rebalance(ctx, f.shards("bc"), f.shards("a")...)
			finished = err == nil
			for _, store := range f {
				store.onWrite = nil
			}
			for _, names := range []string{"ab", "bc"} {
				if store, err := OpenSharded(ctx, f.shards(names)...); err == nil {
					requireResolves(t, newShortener(t, store, Config{}), links[1:]...)
				} else {
					require.ErrorIs(t, err, ErrMembers)
				}
			}

			members, leaving := "bc", "a"
			if undo {
				members, leaving = "ab", "c"
			}
			_, err = Rebalance(ctx, f.shards(members), f.shards(leaving)...)
			require.NoError(t, err)
			s = f.open(t, members)
			requireResolves(t, s, links[1:]...)
			require.ErrorIs(t, resolveErr(t, s, links[0].Code), ErrGone)
			require.Len(t, f.places(t), len(links))
		}
	}
}

func TestServerLeftRunning(t *testing.T) {
	for _, sweeps := range []bool{true, false} {
		f := fleet{}
		stale := f.open(t, "a")
		links, members := shortenMany(t, stale, 50), f.shards("ab")
		if !sweeps {
			members[0].Store = struct{ Store }{members[0].Store}
		}
		_, err := Rebalance(t.Context(), members)
		require.NoError(t, err)
		for _, link := range links {
			if _, moved := f['b'].records[link.Code]; moved {
				requireFailure(t, resolveErr(t, stale, link.Code), ErrMembers)
			} else {
				requireResolves(t, stale, link)
			}
			requireFailure(t, stale.Revoke(t.Context(), link.Code), ErrMembers)
		}
		_, err = stale.Shorten(t.Context(), Request{URL: page})
		requireFailure(t, err, ErrMembers)

		n, err := Copy(t.Context(), NewMemoryStore(), f.open(t, "ab").store)
		require.NoError(t, err)
		require.Equal(t, len(links), n)
		_, err = Rebalance(t.Context(), members[:1], members[1])
		require.NoError(t, err)
		requireResolves(t, f.open(t, "a"), links...)
	}
}

func TestShardingAPlainStore(t *testing.T) {
	f := fleet{}
	links := shortenMany(t, newShortener(t, f.shards("a")[0].Store, Config{}), 50)
	_, err := OpenSharded(t.Context(), f.shards("ab")...)
	require.ErrorIs(t, err, ErrMembers)
	_, err = Rebalance(t.Context(), f.shards("ab"))
	require.NoError(t, err)
	requireResolves(t, f.open(t, "ab"), links...)
}

func TestRefusedRebalanceChangesNothing(t *testing.T) {
	f := fleet{}
	links := shortenMany(t, f.open(t, "ab"), 50)
	blank := f.shards("c")[0].Store
	for _, c := range []struct {
		members []Shard
		cause   string
	}{
		{f.shards("ac"), `shard "b" may hold links`},
		{append(f.shards("ab"), Shard{Name: "d", Store: f['a']}), "one store has two names"},
		{append(f.shards("abc"), Shard{Name: "d", Store: struct{ Store }{blank}}), "one store has two names"},
	} {
		before := f.records()
		_, err := Rebalance(t.Context(), c.members)
		require.ErrorContains(t, err, c.cause)
		require.Equal(t, before, f.records())
		requireResolves(t, f.open(t, "ab"), links...)
	}
}

// A store that is no Sweeper keeps the withdrawn note until its engine drops it.
func TestRefusedRebalanceLeavesAStoreBlank(t *testing.T) {
	blank := struct{ Store }{NewMemoryStore()}
	_, err := Rebalance(t.Context(), []Shard{{Name: "a", Store: blank}, {Name: "b", Store: blank}})
	require.ErrorContains(t, err, "one store has two names")
	_, err = OpenSharded(t.Context(), Shard{Name: "c", Store: blank})
	require.NoError(t, err)
}

func TestRebalanceMovesOnlyWhatIsConfirmed(t *testing.T) {
	f := fleet{}
	shortenMany(t, f.open(t, "a"), 20)
	members := f.shards("b")
	_, err := Copy(t.Context(), f['b'], f['a'])
	require.NoError(t, err)
	f['b'].writes.Store(0)
	f['b'].onWrite = func() fault { return fault(min(f['b'].writes.Load()-1, 1)) * loseReply } // after its note
	_, err = Rebalance(t.Context(), members, f.shards("a")...)
	requireFailure(t, err, errDown)
	for _, r := range f['a'].records {
		require.False(t, r.Revoked)
	}
}
