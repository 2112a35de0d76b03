package ratelimit

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestBadLimits(t *testing.T) {
	for want, l := range map[string]Limit{
		"Count -1":       {Count: -1, Per: time.Second},
		"Burst -2":       {Count: 1, Per: time.Second, Burst: -2},
		"Per 0s":         {Count: 1},
		"Per -1s":        {Burst: 1, Per: -time.Second},
		"admits nothing": {},
	} {
		good := Limit{Burst: 1}
		_, err := NewTokenBucket(l)
		require.ErrorContains(t, err, want)
		_, err = NewTiered(good, l)
		require.ErrorContains(t, err, want)
		_, err = NewKeyed(1, good, l)
		require.ErrorContains(t, err, want)
		require.ErrorContains(t, newKeyed(t, 1, good).SetLimits(l), want)
		b := newBucket(t, good)
		require.ErrorContains(t, b.SetLimit(l), want)
		require.True(t, b.Allow())
	}
}

func TestZeroLimitersRefuseEverything(t *testing.T) {
	var (
		token  TokenBucket
		leaky  LeakyBucket
		tiered Tiered
		keyed  Keyed
		quota  Quota
		queues KeyedLeaky
	)
	require.False(t, token.Allow())
	require.ErrorIs(t, token.SetLimit(Limit{Burst: 1}), errZero)
	require.ErrorIs(t, leaky.Wait(t.Context()), errZero)
	for n := range int64(2) {
		require.ErrorIs(t, token.Wait(t.Context(), n), errZero)
		_, err := token.Take(n)
		require.ErrorIs(t, err, errZero)
		_, _, err = tiered.Take(n)
		require.ErrorIs(t, err, errZero)
		_, err = keyed.Take(t.Context(), "key", n)
		require.ErrorIs(t, err, errZero)
	}
	require.ErrorIs(t, token.Refund(1), errZero)
	require.ErrorIs(t, keyed.SetLimits(Limit{Burst: 1}), errZero)
	require.ErrorIs(t, queues.Wait(t.Context(), "key"), errZero)
	for _, l := range []saver{&keyed, &quota} {
		require.ErrorIs(t, l.Adjust(t.Context(), "key", 1), errZero)
		_, err := l.WriteTo(nil)
		require.ErrorIs(t, err, errZero)
		_, err = l.ReadFrom(nil)
		require.ErrorIs(t, err, errZero)
	}
	require.Zero(t, leaky.Len()+keyed.Len()+quota.Len()+queues.Len())
	require.Zero(t, keyed.KeptOut()+quota.KeptOut()+queues.KeptOut())
}
