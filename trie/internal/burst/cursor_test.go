package burst

import (
	"fmt"
	"iter"
	"maps"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
)

// stepping yields what a copy of c returns.
func stepping(c Cursor[int]) iter.Seq2[string, int] {
	return func(yield func(string, int) bool) {
		for c := c; ; {
			if key, v, ok := c.Next(); !ok || !yield(key, v) {
				return
			}
		}
	}
}

func TestCursorAtItsEnd(t *testing.T) {
	require.Empty(t, maps.Collect(stepping(Cursor[int]{})))

	var m Tree[int]
	m.Set("b", 1)
	c := m.Cursor("")
	for _, want := range []string{"b", "", ""} {
		key, _, ok := c.Next()
		require.Equal(t, want, key)
		require.Equal(t, want != "", ok)
	}
	m.Set("a", 2)
	m.Set("c", 3)
	require.Equal(t, map[string]int{"c": 3}, maps.Collect(stepping(c)))
}

// The race detector sees any write to the shared snapshot, or to its nodes.
func TestGoroutinesShareASnapshotWhileTheTreeChanges(t *testing.T) {
	var m Tree[int]
	for i := range 1000 {
		m.Set(fmt.Sprint(i), i)
	}
	want, shared := maps.Collect(m.Ascend("", "")), m.Snapshot()
	var wg sync.WaitGroup
	for range 4 {
		wg.Go(func() {
			own := shared.Snapshot()
			own.DeletePrefix("1")
			if !maps.Equal(want, maps.Collect(stepping(shared.Cursor("")))) {
				t.Error("the shared snapshot changed")
			}
		})
	}
	for i := range 1000 {
		m.Delete(fmt.Sprint(i))
		m.Set(fmt.Sprint(i, "x"), i)
	}
	wg.Wait()
}
