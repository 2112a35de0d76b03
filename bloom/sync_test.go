package bloom

import (
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestOneGoroutineIsToldThatAKeyIsNew(t *testing.T) {
	keys := urls(0, 20_000)
	s, want := share(mustNew(t, 20_000, 1e-12)), mustNew(t, 20_000, 1e-12)
	told := make([]atomic.Int32, len(keys))
	var next atomic.Int64 // four turns for each key, so that goroutines meet on it
	var wg sync.WaitGroup
	for g := range 4 {
		wg.Go(func() {
			for i := int(next.Add(1)-1) / 4; i < len(keys); i = int(next.Add(1)-1) / 4 {
				if g%2 == 0 && s.Add(keys[i]) || g%2 == 1 && s.AddBatch(nil, keys[i:i+1])[0] {
					told[i].Add(1)
				}
				if !s.Contains(keys[i]) {
					t.Errorf("%s is absent after Add", keys[i])
				}
			}
		})
	}
	wg.Wait()
	for i := range told {
		if n := told[i].Load(); n != 1 {
			t.Fatalf("%d goroutines were told that %s is new", n, keys[i])
		}
	}
	want.AddBatch(nil, keys)
	require.Equal(t, mustMarshal(t, want), mustMarshal(t, s))
}

func TestWholeFilterMethodsDuringAdds(t *testing.T) {
	keys := urls(0, 6000)
	s, merged := share(mustNew(t, 6000, 1e-6)), share(mustNew(t, 6000, 1e-6))
	var added atomic.Int64
	var wg sync.WaitGroup
	wg.Go(func() {
		for _, key := range keys {
			s.Add(key)
			added.Add(1)
		}
	})
	for done := false; !done; {
		before := keys[:added.Load()]
		done = len(before) == len(keys)
		var saved Filter
		require.NoError(t, saved.UnmarshalBinary(mustMarshal(t, s)))
		require.NoError(t, s.Union(merged))
		require.NoError(t, merged.Union(s))
		for _, f := range []filter{s, s.Clone(), s.Snapshot(), &saved, merged} {
			require.NotContains(t, f.ContainsBatch(nil, before), false)
		}
		require.GreaterOrEqual(t, int(s.Stats().EstimatedKeys), len(before)*9/10)
	}
	wg.Wait()
}

// The race detector does most of the checking here.
func TestClearAndUnmarshalDuringAdds(t *testing.T) {
	s := share(mustNew(t, 1000, 0.01))
	other := mustMarshal(t, mustNew(t, 5000, 1e-9))
	var wg sync.WaitGroup
	for range 2 {
		wg.Go(func() {
			for _, key := range urls(0, 3000) {
				s.Add(key)
				s.Contains(key)
			}
		})
	}
	for range 50 {
		s.Clear()
		require.NoError(t, s.UnmarshalBinary(other))
	}
	wg.Wait()
	s.Clear()
	require.Equal(t, other, mustMarshal(t, s))
}
