package bloom

import (
	"math/rand/v2"
	"strconv"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
)

func mustWindow(tb testing.TB, n uint64, p float64, span time.Duration) *Window {
	w, err := NewWindow(n, p, span)
	require.NoError(tb, err)
	return w
}

// The model is each key's last Add. Now and then the window is saved, and comes
// back later.
func TestWindowForgetsOnTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const span = 1002 * time.Nanosecond
		rng, w, last := rand.New(rand.NewPCG(1, 2)), mustWindow(t, 6, 1e-15, span), map[string]time.Time{}
		for range 20_000 {
			switch op := rng.IntN(200); {
			case op == 0:
				saved := mustSave(t, w)
				time.Sleep(time.Duration(rng.Int64N(1500)))
				w = mustReadWindow(t, saved)
			case op == 1:
				w.Clear()
				clear(last)
			case op < 40:
				time.Sleep(time.Duration(rng.Int64N(1 << rng.IntN(10))))
			}
			key := strconv.Itoa(rng.IntN(40))
			age, found := time.Since(last[key]), w.ContainsString(key)
			if age <= span && !found || age >= span+span/4 && found {
				t.Fatalf("%v after its last Add, Contains(%s) is %v", age, key, found)
			}
			if rng.IntN(2) == 0 {
				if last[key] = time.Now(); w.AddString(key) == found {
					t.Fatalf("Add(%s) and Contains both say %v", key, found)
				}
			}
		}
	})
}

func TestWindowKeepsItsRate(t *testing.T) {
	const n, p, steps = 2400, 0.02, 12
	for name, keysAt := range map[string]func(step int) (first, end int){
		"even":     func(step int) (int, int) { return step * n / steps, (step + 1) * n / steps },
		"bursts":   func(step int) (int, int) { return (step + steps - 1) / steps * n, (step/steps + 1) * n },
		"repeated": func(int) (int, int) { return 0, n },
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				w := mustWindow(t, n, p, steps*time.Minute)
				for step := range 2*steps + 1 {
					first, end := keysAt(step)
					each(first, end, w.Add)
					if step%4 == 0 {
						requireRate(t, w, p)
					}
					time.Sleep(time.Minute)
				}
			})
		})
	}
}

func TestAWindowKeepsItsRateInARush(t *testing.T) {
	const n, p, steps = 30, 0.05, 12
	for _, perStep := range []int{10 * n / steps, 128 * n / (steps / quarters)} {
		synctest.Test(t, func(t *testing.T) {
			w := mustWindow(t, n, p, steps*time.Minute)
			calm := w.Stats().Bits
			const rush = steps + steps/quarters
			for step := range rush {
				time.Sleep(time.Duration(min(step, 1)) * time.Minute)
				each(step*perStep, (step+1)*perStep, w.Add)
				require.False(t, w.Stats().Full)
			}
			w = mustReadWindow(t, mustSave(t, w))
			requireRate(t, w, p)
			require.Equal(t, rush*perStep, each(0, rush*perStep, w.Contains))

			for range rush + 1 {
				time.Sleep(time.Minute)
				w.Add(nil)
			}
			require.Equal(t, (quarters+1)*calm, w.Stats().Bits)
		})
	}
}

func TestAWindowPastItsCeilingIsFullAndForgetsNothingEarly(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const n = 120
		w := mustWindow(t, n, 1e-6, time.Hour)
		calm := w.Stats()
		each(0, 128*n, w.Add)
		ceiling := w.Stats()
		require.False(t, ceiling.Full)
		each(128*n, 128*n+1, w.Add)
		require.True(t, w.Stats().Full)
		each(128*n, 500*n, w.Add)
		require.Equal(t, ceiling.Bits, w.Stats().Bits)

		time.Sleep(time.Hour)
		require.Equal(t, 500*n, each(0, 500*n, w.Contains))
		require.True(t, mustReadWindow(t, mustSave(t, w)).Stats().Full, "its rate is above p")
		time.Sleep(15 * time.Minute)
		require.False(t, w.Stats().Full)
		require.Equal(t, calm, mustReadWindow(t, mustSave(t, w)).Stats())
		w.Add(nil)
		require.Equal(t, calm.Bits, w.Stats().Bits)
	})
}

func TestTheLayersOfAWindowStayWithinTheLimits(t *testing.T) {
	// A span that four does not divide can hold a sixth quarter for a few nanoseconds.
	require.LessOrEqual(t, (quarters+2)*(usualLayers+rushLayers), maxLayers)
	require.Greater(t, minLayeredRate/rushShares, MinRate)
}

func TestOneGoroutineIsToldNewWhileTheWindowMoves(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		// The goroutines wake together, for each key.
		requireOneIsToldNew(t, mustWindow(t, 6, 1e-15, time.Minute), 2000, func() { time.Sleep(time.Second) })
	})
}

func TestAClockThatStepsBackForgetsNothing(t *testing.T) {
	var saved []byte
	synctest.Test(t, func(t *testing.T) {
		time.Sleep(24 * time.Hour)
		w := mustWindow(t, 10, 1e-9, time.Hour)
		w.AddString("a")
		saved = mustSave(t, w)
	})
	synctest.Test(t, func(t *testing.T) { // each bubble's clock starts at the same time
		w := mustReadWindow(t, saved)
		time.Sleep(30 * time.Minute)
		require.True(t, w.ContainsString("a"))
		saved = mustSave(t, w)
	})
	synctest.Test(t, func(t *testing.T) { // the clock is right again
		time.Sleep(25 * time.Hour)
		w := mustReadWindow(t, saved)
		require.True(t, w.ContainsString("a"))
		time.Sleep(15 * time.Minute)
		require.False(t, w.ContainsString("a"))
	})
}
