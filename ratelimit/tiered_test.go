package ratelimit

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
)

func TestTiered(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const s = time.Second
		tiers, err := NewTiered(Limit{Count: 1, Per: 10 * s, Burst: 2}, Limit{Count: 1, Per: s, Burst: 5})
		require.NoError(t, err)
		for i, step := range []struct {
			pause time.Duration
			n     int64
			tier  int
			want  Decision
		}{
			{0, 3, 1, Decision{OK: true, Limit: 5, Remaining: 2, ResetAfter: 3 * s}}, // too large for the first
			{0, 1, 0, Decision{OK: true, Limit: 2, Remaining: 1, ResetAfter: 10 * s}},
			{0, 3, -1, Decision{Limit: 5, Remaining: 2, RetryAfter: s, ResetAfter: 3 * s}}, // tiers do not pool
			{0, 2, 1, Decision{OK: true, Limit: 5, ResetAfter: 5 * s}},
			{0, 1, 0, Decision{OK: true, Limit: 2, ResetAfter: 20 * s}},
			{0, 1, -1, Decision{Limit: 5, RetryAfter: s, ResetAfter: 5 * s}},
			{9500 * time.Millisecond, 5, 1, Decision{OK: true, Limit: 5, ResetAfter: 5 * s}},
			{0, 1, -1, Decision{Limit: 2, RetryAfter: s / 2, ResetAfter: 10*s + s/2}},
			{s, 1, 0, Decision{OK: true, Limit: 2, ResetAfter: 19*s + s/2}},
		} {
			time.Sleep(step.pause)
			tier, d, err := tiers.Take(step.n)
			require.NoError(t, err)
			require.Equal(t, step.tier, tier, "step %d", i)
			require.Equal(t, step.want, d, "step %d", i)
		}
		_, _, err = tiers.Take(6)
		require.ErrorIs(t, err, ErrTooLarge)
		_, _, err = tiers.Take(-1)
		require.ErrorContains(t, err, "-1")
	})
	_, err := NewTiered()
	require.ErrorContains(t, err, "no limit")
}
