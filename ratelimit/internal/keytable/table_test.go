package keytable

import (
	"math/rand/v2"
	"strconv"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/ratelimit/internal/rate"
)

// checkTable checks that every entry can be found and has a refill in the
// heap that is not too late. It returns the slots in use and allocated.
func checkTable(t *testing.T, l *Table) (used, slots int) {
	for i := range l.shards {
		s := &l.shards[i]
		s.mu.Lock()
		soonest := map[uint64]time.Duration{}
		for j, r := range s.refills {
			if r.At < s.refills[max(j-1, 0)/2].At {
				t.Fatalf("shard %d: refill %d is out of order", i, j)
			}
			if at, ok := soonest[r.ID]; !ok || r.At < at {
				soonest[r.ID] = r.At
			}
		}
		keys := 0
		for e := range entries(s.words, s.width()) {
			at, ok := soonest[e.id()]
			if !ok {
				at = rate.Never
			}
			if s.find(e.id()) == nil || at > s.limits.refilledAt(e) {
				t.Fatalf("shard %d: key %x is lost, or will be dropped late", i, e.id())
			}
			keys++
		}
		if keys != s.keys || len(s.refills) > s.slots || int64(s.refills.Earliest()) != l.earliest[i].Load() {
			t.Fatalf("shard %d: its counts are wrong", i)
		}
		used, slots = used+keys, slots+s.slots
		s.mu.Unlock()
	}
	require.EqualValues(t, used, l.entries.Load())
	require.LessOrEqual(t, int64(used), l.maxKeys)
	return used, slots
}

func limitsOf(t *testing.T, given ...rate.Limit) *Limits {
	l, err := NewLimits(given)
	require.NoError(t, err)
	return l
}

// charge takes n tokens from a key, or refunds them if n is negative.
func charge(t *testing.T, l *Table, key int, n int64) (d rate.Decision) {
	if _, err := l.Apply(&d, l.ID(strconv.Itoa(key)), l.Now(), rate.Request{Need: max(n, 0), Charge: n}); err != nil {
		t.Error(err)
	}
	return d
}

func TestTableStaysSoundUnderAnyCalls(t *testing.T) {
	for _, maxKeys := range []int{1, 5, 700} {
		synctest.Test(t, func(t *testing.T) {
			limits := []rate.Limit{{Count: 1, Per: time.Second, Burst: 4}, {Count: 3, Per: 2 * time.Second, Burst: 9}}
			l := New(time.Now(), int64(maxKeys), limitsOf(t, limits...))
			for round := range 30 {
				var wg sync.WaitGroup
				for g := range uint64(3) {
					wg.Go(func() {
						rng := rand.New(rand.NewPCG(uint64(round), g))
						for range maxKeys {
							charge(t, l, round*maxKeys+rng.IntN(3*maxKeys), rng.Int64N(7)-2)
						}
					})
				}
				if round%5 == 0 {
					l.SetLimits(limitsOf(t, limits[:1+round%2]...))
				}
				wg.Wait()
				_, slots := checkTable(t, l)
				require.Less(t, slots, 4*maxKeys+8*shardCount, "new keys reuse the places of those that have refilled")
				time.Sleep(time.Second)
			}
		})
	}
}

func TestNewcomerIsGivenATimeWhileAPlaceIsBeingFilled(t *testing.T) {
	l := New(time.Now(), 1, limitsOf(t, rate.Limit{Count: 1, Per: time.Second}, rate.Limit{Count: 60, Per: time.Hour}))
	require.True(t, Claim(&l.entries, 1)) // as another goroutine does, in the middle of add
	require.Equal(t, time.Minute, charge(t, l, 0, 1).RetryAfter)
}

func TestMemoryFollowsKeysInDebt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := New(time.Now(), 1<<30, limitsOf(t, rate.Limit{Count: 1, Per: time.Second}))
		for i := range 50_000 {
			charge(t, l, i, 1)
			time.Sleep(100 * time.Millisecond)
		}
		_, slots := checkTable(t, l)
		require.Less(t, slots, 1000)
		require.Equal(t, 9, l.Len())
	})
}
