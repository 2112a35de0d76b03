package keytable

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/ratelimit/internal/rate"
)

func TestChangePairsLimits(t *testing.T) {
	const s, m, h = time.Second, time.Minute, time.Hour
	withPeriods := func(pers []time.Duration) *Limits {
		p := new(Limits)
		for _, per := range pers {
			p.given = append(p.given, rate.Limit{Count: 1, Per: per})
		}
		return p
	}
	for _, c := range []struct {
		from, to []time.Duration
		want     []int
	}{
		{[]time.Duration{s, h}, []time.Duration{h, s}, []int{1, 0}},
		{[]time.Duration{s, h}, []time.Duration{h}, []int{1}},
		{[]time.Duration{h}, []time.Duration{s, h}, []int{added, 0}},
		{[]time.Duration{s, s}, []time.Duration{s, s}, []int{0, 1}},
		{[]time.Duration{s, m}, []time.Duration{m, h}, []int{1, 0}},
		{[]time.Duration{s, h}, []time.Duration{h, 24 * h}, []int{1, 0}},
		{[]time.Duration{s, h}, []time.Duration{20 * m, 2 * s}, []int{1, 0}},
		{[]time.Duration{s, 0}, []time.Duration{1e6 * h}, []int{1}},
		{[]time.Duration{s}, []time.Duration{m, h}, []int{0, 0}},
	} {
		require.Equal(t, c.want, newChange(withPeriods(c.from), withPeriods(c.to)).sources, "%v to %v", c.from, c.to)
	}
}
