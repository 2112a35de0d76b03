package bitmap

import (
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestCounterAgainstMap(t *testing.T) {
	type pair struct {
		key int
		id  uint64
	}
	var c Counter[int]
	r, model := newRand(1), map[pair]bool{}
	idsOf := func(keys ...int) (ids []uint64) {
		for p := range model {
			if slices.Contains(keys, p.key) {
				ids = append(ids, p.id)
			}
		}
		return sortedSet(ids)
	}
	for range rounds(5000) {
		p := pair{r.IntN(30), r.Uint64N(6) << 15}
		require.Equal(t, model[p], c.Contains(p.key, p.id))
		switch r.IntN(10) {
		case 0:
			require.Equal(t, len(idsOf(p.key)) > 0, c.Delete(p.key))
			maps.DeleteFunc(model, func(q pair, _ bool) bool { return q.key == p.key })
		case 1:
			keys := []int{p.key, r.IntN(30), p.key, -1}[:r.IntN(5)]
			require.EqualValues(t, len(idsOf(keys...)), c.UnionCount(keys...))
		case 2:
			c.Merge(p.key, of(p.id, 0))
			model[p], model[pair{p.key, 0}] = true, true
		case 3, 4, 5, 6:
			require.Equal(t, model[p], c.Remove(p.key, p.id))
			delete(model, p)
		default:
			require.Equal(t, !model[p], c.Add(p.key, p.id))
			model[p] = true
		}
		require.EqualValues(t, len(idsOf(p.key)), c.Count(p.key))
		keys := map[int]bool{}
		for p := range model {
			keys[p.key] = true
		}
		require.Equal(t, len(keys), c.Len())
	}
	all := maps.Collect(c.All())
	require.Len(t, all, c.Len())
	require.Equal(t, slices.Sorted(maps.Keys(all)), slices.Sorted(c.Keys()))
	for key, b := range all {
		requireHolds(t, b, idsOf(key))
	}
}

func TestCounterSharesNoMemory(t *testing.T) {
	var c Counter[string]
	given := of(1, 2)
	c.Merge("a", given)
	given.Remove(1)
	c.Get("a").Remove(1)
	for _, b := range c.All() {
		b.Remove(1)
	}
	requireHolds(t, c.Get("a"), []uint64{1, 2})

	c.Merge("b", nil)
	c.Merge("b", c.Get("b"))
	require.Equal(t, 1, c.Len())
}

func TestCounterAllAllowsChanges(t *testing.T) {
	var c Counter[int]
	for key := range 500 {
		c.Add(key, 1)
	}
	for range c.All() {
		break
	}
	seen := 0
	for key := range c.All() {
		seen++
		c.Delete(key ^ 1)
	}
	require.Equal(t, 250, seen)
	require.Equal(t, 250, c.Len())
}

func TestCounterGivesMemoryBack(t *testing.T) {
	c, size := heapOf(func() *Counter[int] {
		c := new(Counter[int])
		for key := range 50000 {
			c.Add(key, 1)
		}
		for key := range 49990 {
			c.Remove(key, 1)
		}
		return c
	})
	require.Equal(t, 10, c.Len())
	require.Less(t, size, 30000)
}

func TestCounterUnderContention(t *testing.T) {
	const keys, ids = 3, 3000
	var c, replica Counter[int]
	var told atomic.Int64
	var wg sync.WaitGroup
	for range 4 {
		wg.Go(func() {
			for i := range keys * ids {
				if c.Add(i%keys, uint64(i/keys)) {
					told.Add(1)
				}
				if i%500 == 499 {
					for key, b := range c.All() {
						replica.Merge(key, b)
					}
					c.UnionCount(0, 1, 2)
				}
			}
		})
	}
	wg.Wait()
	require.EqualValues(t, keys*ids, told.Load())
	for key := range keys {
		require.EqualValues(t, ids, c.Count(key))
		require.EqualValues(t, ids, replica.Count(key))
	}
}

func TestCounterAppendFrom(t *testing.T) {
	ids := mixed(newRand(9))
	var c Counter[string]
	c.Merge("post", Of(ids...))
	require.Empty(t, c.AppendFrom(nil, "other", 0, 10))
	require.Empty(t, c.AppendFrom(nil, "post", 0, 0))
	require.Empty(t, c.AppendFrom(nil, "post", 0, -1))

	const size = 700
	got := c.AppendFrom(nil, "post", 0, size)
	for len(got) < len(ids) {
		before := len(got)
		got = c.AppendFrom(got, "post", got[before-1]+1, size)
		require.Len(t, got, min(before+size, len(ids)))
	}
	require.True(t, slices.Equal(ids, got))
}
