package keytable

import (
	"runtime"
	"testing"
	"testing/synctest"
	"time"
	"weak"

	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/ratelimit/internal/rate"
)

const manyKeys = 2 * shardCount * smallShard

// crowd returns a table whose keys refill in an hour, but for key 0, which takes a day.
func crowd(t *testing.T) *Table {
	l := New(time.Now(), manyKeys, limitsOf(t, rate.Limit{Count: 1, Per: time.Hour, Burst: 24}))
	charge(t, l, 0, 23)
	for i := range manyKeys {
		charge(t, l, i, 1)
	}
	return l
}

func TestMemoryComesBackWithNoCall(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := crowd(t)
		time.Sleep(time.Hour - 1)
		synctest.Wait()
		used, _ := checkTable(t, l)
		require.Equal(t, manyKeys, used)
		time.Sleep(shrinkInterval)
		synctest.Wait()
		_, slots := checkTable(t, l)
		require.Less(t, slots, 10)
		require.False(t, charge(t, l, 0, 2).OK)
	})
}

func TestLenGivesBackTheMemoryOfRefundedKeys(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := crowd(t)
		for i := range manyKeys {
			charge(t, l, i, -1)
		}
		require.Equal(t, 1, l.Len())
		_, slots := checkTable(t, l)
		require.Less(t, slots, 10)
	})
}

func TestTimersDoNotKeepATableAlive(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		table := weak.Make(crowd(t))
		runtime.GC()
		require.Nil(t, table.Value())
		time.Sleep(shrinkInterval) // the timers find it gone
	})
}
