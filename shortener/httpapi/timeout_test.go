package httpapi

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
)

// Every sequence of four events must leave a timeout like the real thing.
func TestTimeoutAgainstContext(t *testing.T) {
	type key struct{}
	const events, steps = 5, 4
	for _, parentLimit := range []time.Duration{time.Second, time.Hour} {
		for script := range events * events * events * events {
			synctest.Test(t, func(t *testing.T) {
				parent, leave := context.WithTimeout(context.WithValue(t.Context(), key{}, 7), parentLimit)
				defer leave()
				want, cancel := context.WithTimeout(parent, 3*time.Second)
				defer cancel()
				got := withTimeout(parent, 3*time.Second)
				defer got.stop()

				child := context.Context(got)
				for step, rest := 0, script; step < steps; step, rest = step+1, rest/events {
					switch rest % events {
					case 0:
						time.Sleep(2 * time.Second)
					case 1:
						leave()
					case 2:
						cancel()
						got.stop()
					case 3:
						var stop context.CancelFunc
						child, stop = context.WithCancel(got)
						defer stop()
					}
					synctest.Wait()
					require.Equal(t, want.Err(), got.Err(), "script %d", script)
					require.Equal(t, want.Err(), child.Err(), "script %d", script)
					require.Equal(t, context.Cause(want), context.Cause(got), "script %d", script)
					require.Equal(t, 7, got.Value(key{}))
				}
				wantDeadline, _ := want.Deadline()
				gotDeadline, _ := got.Deadline()
				require.Equal(t, wantDeadline, gotDeadline)
				<-got.Done()
				require.Error(t, got.Err())
			})
		}
	}
}

func TestTimeoutSetsNoTimerUnlessWaitedOn(t *testing.T) {
	ctx := withTimeout(t.Context(), time.Hour)
	require.NoError(t, ctx.Err())
	ctx.stop()
	require.Nil(t, ctx.timed)
}
