package ratelimit

import (
	"math"
	"math/rand/v2"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
)

func newQuota(t testing.TB, maxKeys int, count int64, p Period, zone *time.Location) *Quota {
	q, err := NewQuota(maxKeys, count, p, zone)
	require.NoError(t, err)
	return q
}

func TestQuotaBadInput(t *testing.T) {
	refused := func(_ *Quota, err error) error { return err }
	require.ErrorContains(t, refused(NewQuota(0, 1, Day, time.UTC)), "maxKeys 0")
	require.ErrorContains(t, refused(NewQuota(1, -1, Day, time.UTC)), "count -1")
	require.ErrorContains(t, refused(NewQuota(1, 1, 0, time.UTC)), "period 0")
	require.ErrorContains(t, refused(NewQuota(1, 1, Day, nil)), "zone is nil")

	q := newQuota(t, 1, 5, Day, time.UTC)
	_, err := q.Take(t.Context(), "k", -1)
	require.ErrorContains(t, err, "-1")
	_, err = q.Take(t.Context(), "k", 6)
	require.ErrorIs(t, err, ErrTooLarge)
	require.Zero(t, q.Len())
}

func TestQuotaDrainedAllPeriodPassesItsCount(t *testing.T) {
	for _, c := range oddPeriods {
		bubble(t, c, func(t *testing.T) {
			q := newQuota(t, 1, 1000, c.period, zoneNamed(t, c.zone))
			time.Sleep(time.Until(instant(t, c.start)) - 1)
			require.True(t, takeKey(t, q, "k", 1000).OK)
			time.Sleep(time.Nanosecond)
			passed := 0
			for range 100 {
				for takeKey(t, q, "k", 1).OK {
					passed++
				}
				time.Sleep(c.length/100 - 1)
			}
			require.Equal(t, 1000, passed)
			require.Equal(t, Decision{Limit: 1000, RetryAfter: 100, ResetAfter: 100}, takeKey(t, q, "k", 1))
			time.Sleep(100 * time.Nanosecond)
			require.True(t, takeKey(t, q, "k", 1000).OK)
		})
	}
}

// The model is a map of what each key has used, emptied when the date changes.
func TestQuotaMatchesModel(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const maxKeys, count = 3, 10
		zone, rng, ctx := time.FixedZone("", -7*3600), rand.New(rand.NewPCG(9, 0)), t.Context()
		q := newQuota(t, maxKeys, count, Day, zone)
		used, date := map[string]int64{}, 0
		for step := range 5000 {
			time.Sleep(time.Duration(rng.IntN(3)) * 30 * time.Minute)
			now := time.Now().In(zone)
			if now.Day() != date {
				used, date = map[string]int64{}, now.Day()
			}
			left := time.Until(time.Date(now.Year(), now.Month(), date+1, 0, 0, 0, 0, zone))
			key, n := strconv.Itoa(rng.IntN(maxKeys+1)), rng.Int64N(count+1)
			noPlace := used[key] == 0 && len(used) == maxKeys
			switch op := rng.IntN(20); {
			case op == 0:
				require.NoError(t, q.Reset(ctx, key))
				used[key] = 0
			case op == 1:
				q = reload(t, q, newQuota(t, maxKeys, count, Day, zone))
				require.Equal(t, len(used), q.Len())
			case op < 6:
				n = 2*n - count
				if err := q.Adjust(ctx, key, n); noPlace && n > 0 {
					require.ErrorIs(t, err, ErrFull)
				} else {
					used[key] = max(0, used[key]+n)
				}
			default:
				var got Decision
				need := n
				if op < 9 {
					need, n = 1, 0
					got, _ = q.Peek(ctx, key)
				} else {
					got = takeKey(t, q, key, n)
				}
				want := Decision{Limit: count, RetryAfter: left, ResetAfter: left}
				if !noPlace || need == 0 {
					if need == 0 || used[key]+need <= count {
						want.OK, want.RetryAfter = true, 0
						used[key] += n
					}
					if want.Remaining = max(0, count-used[key]); used[key] == 0 {
						want.ResetAfter = 0
					}
				}
				if got != want {
					t.Fatalf("step %d: %+v, want %+v", step, got, want)
				}
			}
			if used[key] == 0 {
				delete(used, key)
			}
		}
	})
}

func TestQuotaFollowsTheWallClock(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q := newQuota(t, 1, 1, Day, time.UTC)
		adjust(t, q, "k", math.MaxInt64)
		adjust(t, q, "k", math.MaxInt64)
		// A bubble's clock cannot be set, so the end moves the other way.
		q.end = q.end.Add(365 * day)
		time.Sleep(time.Hour)
		require.Equal(t, 23*time.Hour, takeKey(t, q, "k", 1).RetryAfter, "set back by a year")
		time.Sleep(23*time.Hour - 2*time.Second)
		q.end = q.end.Add(day)
		require.Equal(t, day+2*time.Second, takeKey(t, q, "k", 1).RetryAfter, "set back to just before the period began")
		q.end = q.end.Add(-2 * day)
		time.Sleep(time.Second)
		require.True(t, takeKey(t, q, "k", 1).OK)
	})
}

func TestQuotaTurnsOnceUnderLoad(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const keys, count = 100, 3
		q := newQuota(t, keys, count, Hour, time.UTC)
		for range 10 {
			var admitted atomic.Int64
			var wg sync.WaitGroup
			for range 4 {
				wg.Go(func() {
					for i := range keys * count {
						if takeKey(t, q, strconv.Itoa(i%keys), 1).OK {
							admitted.Add(1)
						}
					}
				})
			}
			wg.Wait()
			require.EqualValues(t, keys*count, admitted.Load())
			time.Sleep(time.Hour)
		}
		require.Zero(t, q.KeptOut())
	})
}

func TestQuotaAllocatesNothing(t *testing.T) {
	q := newQuota(t, 1, 50, Month, time.UTC)
	require.Zero(t, testing.AllocsPerRun(100, func() { takeKey(t, q, "k", 1) }))
}
