package trie

import (
	"fmt"
	"maps"
	"math"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
)

func suggested(list []Suggestion) string {
	var words []string
	for _, s := range list {
		words = append(words, s.Word)
	}
	return strings.Join(words, ",")
}

func TestDictRankingFollowsChanges(t *testing.T) {
	var d Dict
	d.Set("car", 1<<32+1)
	d.Set("cart", 1<<33)
	d.Set("cat", 1<<32-1)
	require.Equal(t, "cart,car,cat", suggested(d.Complete("ca", 3)))
	d.Set("cart", 2)
	require.Equal(t, "car,cat,cart", suggested(d.Complete("ca", 3)))
	d.Delete("car")
	require.Equal(t, "cat", suggested(d.Complete("ca", 1)))
	require.Equal(t, uint64(math.MaxUint64), d.Add("cart", math.MaxUint64-1))
	require.Equal(t, "cart,cat", suggested(d.Complete("", 3)))
}

func TestDictFold(t *testing.T) {
	d := NewDict(strings.ToLower)
	d.Set("York", 1)
	d.Clear()
	require.Zero(t, d.Len())
	d.Set("New York", 8)
	d.Set("new york", 1)
	require.Equal(t, "New York,new york", suggested(d.Complete("NEW y", 5)))
	require.False(t, d.Delete("NEW YORK"))
	for word := range d.All() {
		require.Equal(t, "New York", word)
		break
	}
}

func TestDictClone(t *testing.T) {
	p := newDictPair(t, strings.ToLower)
	require.Zero(t, p.d.Clone().Len())
	for i := range 300 {
		p.set(fmt.Sprint("No", i*7), uint64(i))
	}
	q := &dictPair{t, p.d.Clone(), p.fold, maps.Clone(p.model)}
	for i := range 300 {
		p.set(fmt.Sprint("No", i*3), uint64(i%5))
		q.delete(fmt.Sprint("No", i*14))
	}
	p.check()
	q.check()
	q.query("NO7", 5)
}

func TestDictLimits(t *testing.T) {
	var d Dict
	d.Set("abcd", 1)
	d.Set("abcde", 2)
	for _, k := range []int{0, -1, math.MinInt} {
		require.Nil(t, d.Complete("a", k))
		require.Nil(t, d.CompleteFuzzy("a", 1, k))
		require.Nil(t, d.Correct("abcd", 1, k))
		require.Nil(t, d.T9("2223", k))
	}
	require.Nil(t, d.Correct("abcd", -1, 5))
	require.Equal(t, []Suggestion{{"abcd", 1, MaxEdits}}, d.Correct("", math.MaxInt, math.MaxInt))
}

func TestDictHugeWord(t *testing.T) {
	var d Dict
	huge := strings.Repeat("ab", 1<<19)
	d.Set(huge, 1)
	d.Set("ab", 2)
	got := d.Correct("ba"+huge[2:]+"c", 2, 5)
	require.True(t, slices.Equal([]Suggestion{{huge, 1, 2}}, got))
	require.Len(t, d.T9(strings.Repeat("2", len(huge)), 5), 1)
}

func TestDictGivesMemoryBack(t *testing.T) {
	base := heapInUse()
	var d Dict
	text := strings.Repeat("abcdefg", 1<<20)
	d.Set(text[:5], 0)
	for i := range 20000 {
		d.Set(fmt.Sprint(i), uint64(i))
	}
	for word, weight := range d.All() {
		if weight%100 != 0 {
			d.Delete(word)
		}
	}
	require.Less(t, heapInUse()-base, int64(200_000))
	runtime.KeepAlive(&d)
}

func TestDictAllocations(t *testing.T) {
	var d Dict
	for i := range 1000 {
		d.Set(fmt.Sprint(i), uint64(i*i%97))
	}
	require.Zero(t, testing.AllocsPerRun(5, func() {
		d.Add("123", 1)
		d.Weight("124")
	}))
	require.Equal(t, 1.0, testing.AllocsPerRun(5, func() { d.Complete("1", 10) }))
}

func TestDictSharedByGoroutines(t *testing.T) {
	var d Dict
	var wg sync.WaitGroup
	for g := range 4 {
		wg.Go(func() {
			for i := range 200 {
				own := fmt.Sprint("hot", g, i)
				d.Add("hot", 1)
				d.Set(own, 0)
				for _, got := range [][]Suggestion{d.Complete("h", 1), d.CompleteFuzzy("x", 1, 1), d.Correct("hto", 1, 1), d.T9("468", 1)} {
					if suggested(got) != "hot" {
						t.Errorf("got %v; want hot", got)
					}
				}
				d.Delete(own)
			}
		})
	}
	wg.Wait()
	require.Equal(t, map[string]uint64{"hot": 800}, maps.Collect(d.All()))
}
