package ratelimit

import (
	"context"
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

func newKeyed(t testing.TB, maxKeys int, limits ...Limit) *Keyed {
	k, err := NewKeyed(maxKeys, limits...)
	require.NoError(t, err)
	return k
}

func takeKey(t *testing.T, k Limiter, key string, n int64) Decision {
	d, err := k.Take(context.Background(), key, n)
	if err != nil {
		t.Error(err)
	}
	return d
}

// An adjuster is a Keyed or a Quota.
type adjuster interface {
	Limiter
	Adjust(ctx context.Context, key string, n int64) error
}

func adjust(t *testing.T, k adjuster, key string, n int64) {
	if err := k.Adjust(context.Background(), key, n); err != nil {
		t.Error(err)
	}
}

func TestKeyedBadInput(t *testing.T) {
	_, err := NewKeyed(0, Limit{Burst: 1})
	require.ErrorContains(t, err, "maxKeys 0")
	_, err = NewKeyed(1)
	require.ErrorContains(t, err, "no limit")

	k := newKeyed(t, math.MaxInt, Limit{Burst: 9}, Limit{Burst: 2})
	_, err = k.Take(t.Context(), "", -1)
	require.ErrorContains(t, err, "-1")
	_, err = k.Take(t.Context(), "", 3)
	require.ErrorIs(t, err, ErrTooLarge)
	require.Equal(t, Decision{OK: true, Limit: 2, Remaining: 2}, takeKey(t, k, "", 0))
	require.Zero(t, k.Len())
}

func TestKeyedMatchesExactFractions(t *testing.T) {
	sets := [][]Limit{
		{{Count: 10, Per: time.Second}, {Count: 1000, Per: time.Hour}},
		{{Count: 7, Per: time.Minute}, {Burst: 300}, {Count: 3, Per: time.Second, Burst: 5}},
	}
	for _, l := range testLimits {
		sets = append(sets, []Limit{l})
	}
	for _, limits := range sets {
		bubble(t, limits, func(t *testing.T) {
			rng := rand.New(rand.NewPCG(6, 0))
			var models [3][]*model
			for i := range models {
				for _, l := range limits {
					models[i] = append(models[i], newModel(l))
				}
			}
			k := newKeyed(t, len(models), limits...)
			smallest := takeKey(t, k, "", 0).Limit
			var last Decision
			for step := range rounds(1000) {
				pause(rng, last)
				i, n := rng.IntN(len(models)), anyScale(rng, smallest)
				key, ctx := strconv.Itoa(i), t.Context()
				var got Decision
				var err error
				switch got = last; rng.IntN(12) {
				case 0:
					n = anyScale(rng, math.MaxInt64) >> (rng.IntN(2) * 60)
					fallthrough
				case 1, 2:
					n *= int64(rng.IntN(2)*2 - 1)
					err = k.Adjust(ctx, key, n)
					for _, m := range models[i] {
						m.adjust(n)
					}
				case 3:
					err = k.Reset(ctx, key)
					for _, m := range models[i] {
						m.tokens = whole(m.burst)
					}
				case 4:
					got, err = k.Peek(ctx, key)
					last = askModels(1, 0, models[i])
				case 5:
					if step%10 == 0 { // neither loses anything
						err = k.SetLimits(limits...)
						k = reload(t, k, newKeyed(t, len(models), limits...))
					}
				default:
					got, err = k.Take(ctx, key, n)
					last = takeFromModels(n, models[i]...)
				}
				if got != last || err != nil {
					t.Fatalf("step %d: %d tokens: %+v and %v, want %+v", step, n, got, err, last)
				}
				if step%7 == 0 {
					k.Len() // dropping refilled keys changes no decision
				}
			}
		})
	}
}

func TestKeyedChargesAllOrNone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		k := newKeyed(t, 1, Limit{Count: 3, Per: time.Hour}, Limit{Count: 1, Per: time.Second})
		for range 3 {
			require.True(t, takeKey(t, k, "a", 1).OK)
			for range 100 {
				require.False(t, takeKey(t, k, "a", 1).OK)
			}
			time.Sleep(time.Second)
		}
		require.Equal(t, 20*time.Minute-3*time.Second, takeKey(t, k, "a", 1).RetryAfter)
	})
}

// The model is a map from each key in debt to the time at which it is full.
// A newcomer is refused exactly when that map has maxKeys keys.
func TestKeyedCapMatchesModel(t *testing.T) {
	for _, maxKeys := range []int{1, 5, 700} {
		bubble(t, maxKeys, func(t *testing.T) {
			const burst = 4
			perToken := time.Duration(maxKeys) * 10
			rng := rand.New(rand.NewPCG(7, 0))
			k := newKeyed(t, maxKeys, Limit{Count: 1, Per: perToken, Burst: burst})
			full := map[int]time.Duration{}
			var now time.Duration
			keptOut := 0
			for step := range 20_000 {
				if step%(maxKeys/20+1) == 0 {
					d := time.Duration(rng.Int64N(int64(10 * (maxKeys/20 + 1))))
					time.Sleep(d)
					now += d
					for key, at := range full {
						if at <= now {
							delete(full, key)
						}
					}
				}
				key, n := rng.IntN(3*maxKeys), 1+rng.Int64N(burst)
				at, known := full[key]
				next := max(at, now) + time.Duration(n)*perToken
				want := next-now <= burst*perToken
				if !known && len(full) == maxKeys {
					want = false
					keptOut++
				}
				if want {
					full[key] = next
				}
				if got := takeKey(t, k, strconv.Itoa(key), n); got.OK != want {
					t.Fatalf("step %d: %+v", step, got)
				}
				if at, known := full[key]; known && rng.IntN(4) == 0 { // a refund can free a place early
					if full[key] = at - time.Duration(n)*perToken; full[key] <= now {
						delete(full, key)
					}
					adjust(t, k, strconv.Itoa(key), -n)
				}
				if step%1000 == 999 {
					require.Equal(t, len(full), k.Len())
				}
			}
			require.Positive(t, keptOut)
			require.EqualValues(t, keptOut, k.KeptOut())
		})
	}
}

func TestFloodForgivesNobody(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const maxKeys = 2000
		k := newKeyed(t, maxKeys, Limit{Count: 1, Per: time.Minute, Burst: 100})
		require.True(t, takeKey(t, k, "throttled", 100).OK)
		admitted := 0
		for i := range 10 * maxKeys {
			if takeKey(t, k, strconv.Itoa(i), 1).OK {
				admitted++
			}
		}
		require.Equal(t, maxKeys-1, admitted)
		require.False(t, takeKey(t, k, "throttled", 1).OK)
		require.Equal(t, Decision{Limit: 100, RetryAfter: time.Minute, ResetAfter: time.Minute}, takeKey(t, k, "newcomer", 1))

		// A flood that goes on reuses the places of the keys that have refilled.
		for minute := 1; minute <= 20; minute++ {
			time.Sleep(time.Minute)
			for i := range maxKeys - 1 {
				require.True(t, takeKey(t, k, strconv.Itoa(minute*10*maxKeys+i), 1).OK)
			}
		}
		require.EqualValues(t, 20, takeKey(t, k, "throttled", 0).Remaining)
	})
}

func TestFullKeyedThatNeverRefills(t *testing.T) {
	k := newKeyed(t, 1, Limit{Burst: 2})
	require.True(t, takeKey(t, k, "a", 1).OK)
	require.Equal(t, Never, takeKey(t, k, "b", 1).RetryAfter)
	require.True(t, takeKey(t, k, "a", 1).OK)
}

func TestKeyedConcurrent(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const maxKeys, burst = 300, 3
		k := newKeyed(t, maxKeys, Limit{Count: burst, Per: time.Second})
		for round := range 10 {
			var admitted [2 * maxKeys]atomic.Int64
			var wg sync.WaitGroup
			for range 2 * burst {
				wg.Go(func() {
					for range burst {
						for _, i := range rand.Perm(len(admitted)) {
							if takeKey(t, k, strconv.Itoa(round*maxKeys+i), 1).OK {
								admitted[i].Add(1)
							}
						}
					}
				})
			}
			wg.Wait()
			keysByTokens := map[int64]int{}
			for i := range admitted {
				keysByTokens[admitted[i].Load()]++
			}
			require.Equal(t, map[int64]int{0: maxKeys, burst: maxKeys}, keysByTokens)
			time.Sleep(time.Second)
		}
	})
}

func TestKeyedAllocatesNothing(t *testing.T) {
	k := newKeyed(t, 1, Limit{Count: 50, Per: day}, Limit{Count: 100, Per: day})
	require.Zero(t, testing.AllocsPerRun(100, func() {
		takeKey(t, k, "held", 1)
		takeKey(t, k, "kept out", 1)
		adjust(t, k, "held", 1)
	}))
}

func TestLoginGuardTakesFirstAndRefunds(t *testing.T) {
	k := newKeyed(t, 10, Limit{Count: 5, Per: time.Hour})
	for range 1000 { // the right password
		takeKey(t, k, "alice", 1)
		adjust(t, k, "alice", -1)
	}
	var through atomic.Int64
	var wg sync.WaitGroup
	for range 100 {
		wg.Go(func() {
			if takeKey(t, k, "alice", 1).OK {
				through.Add(1)
			}
		})
	}
	wg.Wait()
	require.EqualValues(t, 5, through.Load())
}

func TestCallsOnAKeyWithNoPlace(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		k, ctx := newKeyed(t, 1, Limit{Count: 2, Per: time.Minute}), t.Context()
		takeKey(t, k, "held", 2)
		require.False(t, takeKey(t, k, "held", 1).OK)
		d, err := k.Peek(ctx, "new")
		require.NoError(t, err)
		require.NoError(t, k.Adjust(ctx, "new", -1))
		require.NoError(t, k.Reset(ctx, "new"))
		require.Zero(t, k.KeptOut())
		require.Equal(t, takeKey(t, k, "new", 1), d)
		require.ErrorIs(t, k.Adjust(ctx, "new", 1), ErrFull)
		require.EqualValues(t, 2, k.KeptOut())

		require.NoError(t, k.Reset(ctx, "held"))
		d, err = k.Peek(ctx, "new")
		require.NoError(t, err)
		require.Equal(t, Decision{OK: true, Limit: 2, Remaining: 2}, d)
		require.True(t, takeKey(t, k, "new", 1).OK)
	})
}
