package consistent

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestRingMatchesTheModel(t *testing.T) {
	rng := newRand()
	for _, points := range []int{1, 3, 20} {
		r, members := mustNew(t, Config{Points: points}), map[string]Node{}
		for range rounds(300) {
			a, b := randomNode(rng), randomNode(rng)
			switch op := rng.IntN(20); {
			case op == 0:
				require.NoError(t, r.Set(a))
				members = map[string]Node{a.Name: a}
			case op < 7:
				r.Remove(a.Name, b.Name)
				delete(members, a.Name)
				delete(members, b.Name)
			default:
				require.NoError(t, r.Add(a))
				members[a.Name] = a
			}
			require.Equal(t, len(members), r.Len())
			nodes := slices.Collect(maps.Values(members))
			require.Equal(t, mustNew(t, Config{Points: points}, nodes...).Snapshot().Fingerprint(), r.Snapshot().Fingerprint())

			m := newModel(points, nodes)
			for range 20 {
				key, n := fmt.Sprint(rng.Int64()), rng.IntN(16)
				want := m.replicas(key)
				if name, ok := r.Get(key); ok != (len(want) > 0) || ok && name != want[0] {
					t.Fatalf("Get(%q) = %q, %v; the replicas are %v", key, name, ok, want)
				}
				want = append([]string{"kept"}, want[:min(n, len(want))]...)
				if got := r.AppendReplicas([]string{"kept"}, key, n); !slices.Equal(got, want) {
					t.Fatalf("%d replicas of %q on %v are %v, want %v", n, key, nodes, got, want)
				}
			}
		}
	}
}

// FuzzRing checks that any ring that New accepts gives every key an owner, and
// that all its ways of naming the owner agree.
func FuzzRing(f *testing.F) {
	f.Add(uint8(Murmur3), uint8(3), "1", "11", 1.0, 0.001, "key")
	f.Add(uint8(Ketama), uint8(0), "a", "b", 4e-46, 4e-46, "")
	f.Add(uint8(Libmemcached), uint8(0), "a", "a:11211", MinWeight, MaxWeight, "key")
	f.Fuzz(func(t *testing.T, placement, points uint8, a, b string, weightA, weightB float64, key string) {
		c := Config{Placement: Placement(placement), Points: int(points)}
		if c.Placement == Murmur3 && max(weightA, weightB) > 20 {
			return // only slower
		}
		r, err := New(c, Node{Name: a, Weight: weightA}, Node{Name: b, Weight: weightB, Zone: a}, Node{Name: a + b, Weight: weightB})
		if err != nil {
			return
		}
		s := r.Snapshot()
		name, ok := s.Get(key)
		require.True(t, ok)
		require.Equal(t, name, s.AppendReplicas(nil, key, 3)[0])
		acquired, _ := mustBound(t, r, 1).Acquire(key)
		require.Equal(t, name, acquired)

		moves, position := slices.Collect(Diff(nil, s)), s.Position(key)
		require.Equal(t, name, moves[slices.IndexFunc(moves, func(m Move) bool { return m.Last >= position })].To)
		sum := 0.0
		for _, share := range s.Shares() {
			sum += share
		}
		require.InDelta(t, 1, sum, 0)
	})
}

func TestOrderOfArrivalDoesNotMatter(t *testing.T) {
	var a, b Ring
	for i, names := 0, []string{"1", "11"}; i < 2; i++ {
		require.NoError(t, a.Add(Node{Name: names[i]}))
		require.NoError(t, b.Add(Node{Name: names[1-i]}))
	}
	require.Empty(t, slices.Collect(Diff(a.Snapshot(), b.Snapshot())))
	require.Len(t, a.Snapshot().circle.renumbered([]int{0, 1}, 2*defaultPoints), 2*defaultPoints)
}

func TestCollidingPointsAreOrderedByName(t *testing.T) {
	// Find two names whose first points collide.
	var first, second Node
	for seen, i := map[point]string{}, 0; first.Name == ""; i++ {
		name := fmt.Sprint("n", i)
		p := Murmur3.appendPoints(nil, name, 0, 1)[0]
		if other, ok := seen[p]; ok {
			first.Name, second.Name = min(name, other), max(name, other)
		}
		seen[p] = name
	}
	for _, order := range [][]Node{{first, second}, {second, first}} {
		r := mustNew(t, Config{Points: 1}, order[0])
		require.NoError(t, r.Add(order[1]))
		require.Equal(t, []string{first.Name, second.Name}, r.AppendReplicas(nil, "key", 2))
		require.Equal(t, map[string]float64{first.Name: 1, second.Name: 0}, r.Snapshot().Shares())
		r.Remove(first.Name)
		require.Equal(t, second.Name, owner(r.Snapshot(), "key"))
	}
}

func TestEmptyRing(t *testing.T) {
	emptied := mustNew(t, Config{Placement: Ketama}, Node{Name: "a"})
	emptied.Remove("a", "a", "absent")
	for _, s := range []*Snapshot{{}, new(Ring).Snapshot(), mustNew(t, Config{}).Snapshot(), emptied.Snapshot()} {
		_, ok := s.Get("key")
		require.False(t, ok)
		require.Empty(t, s.AppendReplicas(nil, "key", 3))
		require.Empty(t, s.Shares())
		require.Empty(t, s.Nodes())
	}
}

func TestRepeatsChangeNothing(t *testing.T) {
	r := mustNew(t, Config{}, Node{Name: "a"}, Node{Name: "a", Weight: 1})
	before := r.Snapshot()
	require.NoError(t, r.Add(Node{Name: "a"}))
	r.Remove("absent")
	require.Same(t, before, r.Snapshot())
	require.Equal(t, []Node{{Name: "a", Weight: 1}}, before.Nodes())
}

func TestBadNodesLeaveTheRingAlone(t *testing.T) {
	r := mustNew(t, Config{}, fleet(3)...)
	before := r.Snapshot()
	for want, n := range map[string]Node{
		"empty name":                  {},
		"1025 bytes":                  {Name: strings.Repeat("x", MaxNameLen+1)},
		`weight NaN of node "x"`:      {Name: "x", Weight: math.NaN()},
		"weight -1":                   {Name: "x", Weight: -1},
		"weight 4e-46":                {Name: "x", Weight: 4e-46},
		"weight +Inf":                 {Name: "x", Weight: math.Inf(1)},
		"weight 1e+300":               {Name: "x", Weight: 1e300},
		"weight 1e+12 takes the ring": {Name: "x", Weight: MaxWeight},
		"weight 32768 takes the ring": {Name: "x", Weight: MaxPoints / defaultPoints},
		`"good" is given twice`:       {Name: "good", Zone: "b"},
	} {
		nodes := []Node{{Name: "good"}, n}
		require.ErrorContains(t, r.Add(nodes...), want)
		require.ErrorContains(t, r.Set(nodes...), want)
		_, err := New(Config{}, nodes...)
		require.ErrorContains(t, err, want)
		require.Same(t, before, r.Snapshot())
	}
}

func TestBadConfig(t *testing.T) {
	for want, c := range map[string]Config{
		"Points -1":                   {Points: -1},
		"Points 16777217":             {Points: MaxPoints + 1},
		"Placement(4)":                {Placement: 4},
		"Placement(-1)":               {Placement: -1},
		"100, but Ketama placement":   {Points: 100, Placement: Ketama},
		"but Libmemcached placement ": {Points: 100, Placement: Libmemcached},
	} {
		_, err := New(c)
		require.ErrorContains(t, err, want)
	}
}

func TestRingSharesNoMemoryWithItsCaller(t *testing.T) {
	nodes, names := []Node{{Name: "b"}, {Name: "a"}}, []string{"z", "y"}
	r := mustNew(t, Config{}, nodes...)
	r.Remove(names...)
	require.Equal(t, []Node{{Name: "b"}, {Name: "a"}}, nodes)
	require.Equal(t, []string{"z", "y"}, names)

	nodes[0].Name = "changed"
	r.Snapshot().Nodes()[0].Name = "changed"
	r.Clone().Remove("a")
	require.Equal(t, []Node{{Name: "a", Weight: 1}, {Name: "b", Weight: 1}}, r.Snapshot().Nodes())
}

func TestConcurrentChangesAreAtomic(t *testing.T) {
	r := mustNew(t, Config{Points: 8}, Node{Name: "base"})
	var wg sync.WaitGroup
	for g := range 4 {
		wg.Go(func() {
			a, b := Node{Name: fmt.Sprint("a", g)}, Node{Name: fmt.Sprint("b", g)}
			for range 200 {
				r.Remove(a.Name, b.Name)
				if err := r.Add(a, b); err != nil {
					t.Error(err)
				}
			}
		})
		wg.Go(func() {
			for _, key := range keys(2000) {
				if _, ok := r.Get(key); !ok || len(r.AppendReplicas(nil, key, 99))%2 != 1 {
					t.Error("a reader saw half a change")
					return
				}
			}
		})
	}
	wg.Wait()
	require.Equal(t, 9, r.Len())
}

func TestLookupsDoNotAllocate(t *testing.T) {
	for p, key := range map[Placement]string{Murmur3: "user:42", Ketama: strings.Repeat("k", 250)} {
		r := mustNew(t, Config{Placement: p}, fleet(20)...)
		b, err := NewBounded(r, 1.25)
		require.NoError(t, err)
		require.Zero(t, testing.AllocsPerRun(100, func() {
			r.Get(key)
			name, _ := b.Acquire(key)
			b.Release(name)
		}))
	}
}

func TestJSONIsAnError(t *testing.T) {
	r := mustNew(t, Config{}, fleet(2)...)
	b, err := NewBounded(r, 1.25)
	require.NoError(t, err)
	for _, v := range []any{r, r.Snapshot(), *r.Snapshot(), b} {
		_, err := json.Marshal(v)
		require.ErrorContains(t, err, "no JSON form")
	}
}
