package ratelimit

import (
	"math"
	"strconv"
	"testing"
	"testing/synctest"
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
		_, err = token.Reserve(n, Never)
		require.ErrorIs(t, err, errZero)
		_, err = keyed.Reserve(t.Context(), "key", n, Never)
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
		require.ErrorContains(t, err, "New function")
		_, err = l.ReadFrom(nil)
		require.ErrorContains(t, err, "New function")
	}
	require.Zero(t, leaky.Len()+keyed.Len()+quota.Len()+queues.Len())
	require.Zero(t, keyed.KeptOut()+quota.KeptOut()+queues.KeptOut())
}

var unlimitedDecision = Decision{OK: true, Limit: math.MaxInt64, Remaining: math.MaxInt64}

func TestUnlimitedBucket(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := emptyBucket(t)
		limit := b.Limit()
		require.Equal(t, Limit{Count: 1, Per: time.Second, Burst: 10}, limit)
		ahead := beginWait(t.Context(), b, 2)
		mustReserve(t, b, 1, Never)
		behind := beginWait(t.Context(), b, 2)
		require.NoError(t, b.SetLimit(Unlimited))
		require.Equal(t, Unlimited, b.Limit())
		ahead.expect(t, nil, 0)
		behind.expect(t, nil, 0)
		for _, n := range []int64{math.MaxInt64, math.MaxInt64, 0, 1} {
			require.True(t, b.Allow())
			require.Equal(t, unlimitedDecision, mustTake(t, b, n))
			require.Zero(t, mustReserve(t, b, n, 0).Delay())
			require.NoError(t, b.Wait(t.Context(), n))
			require.NoError(t, b.Refund(n))
		}
		time.Sleep(3 * time.Second) // to the turn of the reservation
		require.NoError(t, b.SetLimit(limit))
		require.Equal(t, 10, drain(b))

		tiers, err := NewTiered(Limit{Burst: 1}, Unlimited)
		require.NoError(t, err)
		tier, d, err := tiers.Take(2)
		require.Equal(t, []any{1, unlimitedDecision, nil}, []any{tier, d, err})
	})
}

func TestUnlimitedKeyed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		limit := Limit{Count: 3, Per: time.Hour}
		k := newKeyed(t, 1, Unlimited, limit)
		require.Equal(t, Decision{OK: true, Limit: 3, ResetAfter: time.Hour}, takeKey(t, k, "0", 3))
		require.False(t, takeKey(t, reload(t, k, newKeyed(t, 1, limit)), "0", 1).OK)
		require.NoError(t, k.SetLimits(Unlimited))
		for i := range 10 { // they need no place
			key := strconv.Itoa(i / 2)
			adjust(t, k, key, math.MaxInt64)
			require.Equal(t, unlimitedDecision, takeKey(t, k, key, math.MaxInt64))
			require.Zero(t, reserveKey(t, k, key, math.MaxInt64, 0).Delay())
		}
		require.Zero(t, k.Len())
		require.Equal(t, []int64{3}, remaining(t, reload(t, k, newKeyed(t, 1, limit)), "0"))
		require.NoError(t, k.SetLimits(limit))
		require.Equal(t, []int64{3}, remaining(t, k, "0"))
	})
}
