package consistent

import (
	"fmt"
	"math"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
)

func mustBound(tb testing.TB, r *Ring, factor float64) *Bounded {
	tb.Helper()
	b, err := NewBounded(r, factor)
	require.NoError(tb, err)
	return b
}

func TestBoundedMatchesIntegerArithmetic(t *testing.T) {
	rng := newRand()
	const points = 4
	for _, percent := range []int{100, 110, 125, 300} {
		r := mustNew(t, Config{Points: points})
		b, m, loads := mustBound(t, r, float64(percent)/100), model(nil), map[string]int{}
		var held []string
		for range rounds(5000) {
			switch op := rng.IntN(100); {
			case op < 3:
				if n := (Node{Name: fmt.Sprint(rng.IntN(8)), Weight: float64(1 + rng.IntN(4))}); op == 0 {
					r.Remove(n.Name)
				} else {
					require.NoError(t, r.Add(n))
				}
				m = newModel(points, r.Snapshot().Nodes())
			case op < 45 && len(held) > 0:
				i := rng.IntN(len(held))
				b.Release(held[i])
				loads[held[i]]--
				held = slices.Delete(held, i, i+1)
			default:
				key := fmt.Sprint(rng.IntN(1 + rng.IntN(20)))
				nodes, total, weight := m.clockwise(key), 1, 0
				for _, n := range nodes {
					total, weight = total+loads[n.Name], weight+int(n.Weight)
				}
				i := slices.IndexFunc(nodes, func(n Node) bool { return loads[n.Name]*weight*100 < percent*total*int(n.Weight) })
				name, ok := b.Acquire(key)
				require.Equal(t, i >= 0, ok)
				if ok {
					require.Equal(t, nodes[i].Name, name)
					loads[name]++
					held = append(held, name)
					require.Equal(t, loads[name], b.Load(name))
				}
			}
		}
	}
}

func TestBoundedUnderConcurrentUse(t *testing.T) {
	const workers, each, factor = 8, 500, 1.25
	r := mustNew(t, Config{Points: 8}, fleet(10)...)
	b := mustBound(t, r, factor)
	var held [workers][]string
	var wg sync.WaitGroup
	for w := range held {
		wg.Go(func() {
			extra := Node{Name: fmt.Sprint("extra-", w)}
			for i := range each {
				name, _ := b.Acquire("hot")
				held[w] = append(held[w], name)
				if i%50 == 0 {
					if err := r.Add(extra); err != nil {
						t.Error(err)
					}
				} else {
					r.Remove(extra.Name)
				}
			}
		})
	}
	wg.Wait()

	loads := map[string]int{}
	for _, name := range slices.Concat(held[:]...) {
		loads[name]++
	}
	for name, load := range loads {
		require.Equal(t, load, b.Load(name))
		require.LessOrEqual(t, load, int(factor*workers*each/10))
	}
	for _, names := range held {
		wg.Go(func() {
			for _, name := range names {
				b.Release(name)
			}
		})
	}
	wg.Wait()
	require.Zero(t, b.total)

	r.Remove("node-0")
	b.Acquire("key")
	require.Len(t, b.byName, 9, "idle nodes that have left are forgotten")
}

func TestReleaseOfNothing(t *testing.T) {
	b := mustBound(t, mustNew(t, Config{}, Node{Name: "a"}), 1)
	b.Release("a")
	b.Acquire("key")
	for _, name := range []string{"a", "a", "absent"} {
		b.Release(name)
		require.Zero(t, b.Load(name))
	}
	b.Acquire("key")
	require.Equal(t, 1, b.Load("a"))
}

func TestBoundedRefusesBadInput(t *testing.T) {
	for _, factor := range []float64{0, 0.99, -2, math.NaN(), math.Inf(1)} {
		_, err := NewBounded(new(Ring), factor)
		require.ErrorContains(t, err, fmt.Sprint("factor ", factor))
	}
	_, err := NewBounded(nil, 2)
	require.ErrorContains(t, err, "nil")
	_, ok := new(Bounded).Acquire("key")
	require.False(t, ok)
}
