package shortener

import (
	"fmt"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func liveHeap() int64 {
	var m runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&m)
	return int64(m.HeapAlloc)
}

func TestSweepGivesMemoryBack(t *testing.T) {
	ctx, store, now := t.Context(), NewMemoryStore(), time.Now()
	empty := liveHeap()
	for i := range 20_000 {
		r := Record{Link: Link{Code: randomCode()}, KeepUntil: now}
		if i%2 == 1 {
			r.Owner = fmt.Sprint(i)
		}
		if i%100 == 0 {
			r.KeepUntil = now.Add(time.Hour)
		}
		if err := store.Create(ctx, r); err != nil {
			t.Fatal(err)
		}
	}
	full := liveHeap()
	n, err := store.Sweep(ctx, now)
	require.NoError(t, err)
	require.Equal(t, 19_800, n)
	require.Less(t, liveHeap()-empty, (full-empty)/20)
	require.Len(t, store.records, 200)
}
