package redisstore

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/adapters"
	"github.com/sysalgo/sysalgo/adapters/internal/redistest"
	"github.com/sysalgo/sysalgo/shortener"
)

func owned(code, owner string) shortener.Record {
	r := record(code)
	r.Owner = owner
	return r
}

func requireListed(t *testing.T, s *Store, owner string, want ...shortener.Record) {
	t.Helper()
	page, err := s.List(t.Context(), owner, shortener.Link{}, len(want)+1)
	require.NoError(t, err)
	require.Equal(t, want, page)
}

// A fuse lets a client send so many commands, and fails the rest as if its
// process had died.
type fuse struct{ left int }

var errBlown = errors.New("the process has died")

func (f *fuse) DialHook(next redis.DialHook) redis.DialHook { return next }

func (f *fuse) ProcessHook(next redis.ProcessHook) redis.ProcessHook {
	return func(ctx context.Context, cmd redis.Cmder) error {
		if f.left--; f.left < 0 {
			return errBlown
		}
		return next(ctx, cmd)
	}
}

func (f *fuse) ProcessPipelineHook(next redis.ProcessPipelineHook) redis.ProcessPipelineHook {
	return func(ctx context.Context, cmds []redis.Cmder) error {
		f.left -= len(cmds)
		return next(ctx, cmds)
	}
}

// testCrashMidway cuts each write off after each of its commands. The owners'
// lists must then hold just what Get finds.
func testCrashMidway(t *testing.T, addrs []string) {
	ctx, dying := t.Context(), redistest.Connect(t, addrs...)
	var f fuse
	dying.AddHook(&f)
	for commands, done := 0, false; !done; commands++ {
		prefix := fmt.Sprint(t.Name(), commands, ":")
		s, doomed := open(t, redistest.Connect(t, addrs...), prefix), open(t, dying, prefix, adapters.AcceptDataLoss) // which sends each command through the fuse
		agrees := func(code string, owners ...string) {
			r, err := s.Get(ctx, code)
			for _, owner := range owners {
				if err == nil && r.Owner == owner {
					requireListed(t, s, owner, r)
				} else {
					requireListed(t, s, owner)
				}
			}
		}
		f.left = commands
		created := doomed.Create(ctx, owned("a", "ann"))
		agrees("a", "ann")

		require.NoError(t, s.Create(ctx, owned("b", "bob")))
		f.left = commands
		swapped := doomed.Swap(ctx, record("b").Revision, owned("b", "cy"))
		agrees("b", "bob", "cy")

		require.ErrorIs(t, s.Create(ctx, owned("b", "dee")), shortener.ErrExists)
		agrees("b", "dee")
		if done = created == nil && swapped == nil; !done {
			require.ErrorIs(t, errors.Join(created, swapped), errBlown)
		}
	}
}

// testOneEntry checks that refused and repeated writes leave the index no larger.
func testOneEntry(t *testing.T, s *Store) {
	ctx, r := t.Context(), owned("a", "ann")
	entries := func(owner string) []string {
		entries, err := s.client.ZRange(ctx, s.indexKey(owner, ""), 0, -1).Result()
		require.NoError(t, err)
		return entries
	}
	require.NoError(t, s.Create(ctx, r))
	later := r
	later.Created = r.Created.Add(time.Second)
	for _, refused := range []shortener.Record{later, owned("a", "bob")} {
		require.ErrorIs(t, s.Create(ctx, refused), shortener.ErrExists)
	}
	require.Empty(t, entries("bob"))
	require.Len(t, entries("ann"), 1)

	require.ErrorIs(t, s.Create(ctx, r), shortener.ErrExists)
	requireListed(t, s, "ann", r)
	for _, hours := range []time.Duration{100, -10, -10, 0} {
		before := entries("ann")
		r.KeepUntil = r.KeepUntil.Add(hours * time.Hour)
		require.NoError(t, s.Swap(ctx, r.Revision, r))
		require.Len(t, entries("ann"), 1)
		requireListed(t, s, "ann", r)
		if _, ok := s.client.(*redis.ClusterClient); ok {
			require.NotEqual(t, before, entries("ann"), "WAIT would pass over a script that changed nothing")
		}
	}
}

func TestPageReadsNoMoreThanItsLength(t *testing.T) {
	t.Parallel()
	for owner, indexCommands := range map[string]int{"ann": 1, "": 1 + unownedParts} {
		ctx, client := t.Context(), redistest.Shared(t)
		s, r := open(t, client, t.Name()+owner+":"), owned("", owner)
		for i := range 300 { // all in one millisecond
			r.Code = fmt.Sprint(1000 + i)
			require.NoError(t, s.Create(ctx, r))
		}
		var f fuse
		client.AddHook(&f)
		r.Code, f.left = "1150", indexCommands+10
		page, err := s.List(ctx, owner, r.Link, 10)
		require.NoError(t, err)
		require.Equal(t, "1140", page[9].Code)
		require.Zero(t, f.left)
	}
}

func TestIndexDoesNotGrow(t *testing.T) {
	t.Parallel()
	ctx, client := t.Context(), redistest.Shared(t)
	s := open(t, client, t.Name()+":")
	size := func(owner string) int64 { return client.ZCard(ctx, s.indexKey(owner, "")).Val() }
	// withEnded gives the owner one link that stays, and n newer ones that Redis drops at once.
	withEnded := func(owner string, n int) shortener.Record {
		kept := owned(owner, owner)
		require.NoError(t, s.Create(ctx, kept))
		for i := range n {
			r := owned(fmt.Sprint("z", i), owner)
			r.KeepUntil = r.Created.Add(-time.Minute)
			require.NoError(t, s.Create(ctx, r))
		}
		return kept
	}

	t.Run("for an owner who lists", func(t *testing.T) {
		requireListed(t, s, "ann", withEnded("ann", 20))
		require.EqualValues(t, 1, size("ann"))
	})
	t.Run("for an owner who only writes", func(t *testing.T) {
		const n = 1400 // the odds against so many writes with no trim are 10^9
		kept := withEnded("bob", n)
		require.Less(t, size("bob"), int64(n))
		requireListed(t, s, "bob", kept)
	})
	t.Run("for an owner who edits", func(t *testing.T) {
		r := withEnded("cy", 0)
		for _, hours := range []time.Duration{100, 200, -250} {
			r.KeepUntil = r.KeepUntil.Add(hours * time.Hour)
			require.NoError(t, s.Swap(ctx, r.Revision, r))
			require.EqualValues(t, 1, size("cy"))
		}
	})
	t.Run("for an owner who leaves", func(t *testing.T) {
		r := withEnded("dee", 0)
		longest := r.KeepUntil.Add(100 * time.Hour)
		for _, r.KeepUntil = range []time.Time{longest, r.KeepUntil} {
			r.Code += "x"
			require.NoError(t, s.Create(ctx, r))
		}
		require.Equal(t, longest.Add(time.Hour).UnixMilli(), client.PExpireTime(ctx, s.indexKey("dee", "")).Val().Milliseconds())
	})
}

func TestDamagedIndex(t *testing.T) {
	t.Parallel()
	client := redistest.Shared(t)
	s := open(t, client, t.Name()+":")
	require.NoError(t, client.ZAdd(t.Context(), s.indexKey("ann", ""), redis.Z{Member: "short"}).Err())
	_, err := s.List(t.Context(), "ann", shortener.Link{}, 1)
	require.ErrorIs(t, err, shortener.ErrCorrupt)
}
