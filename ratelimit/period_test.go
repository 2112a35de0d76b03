package ratelimit

import (
	"testing"
	"time"
	_ "time/tzdata" // so that the tests do not depend on the system's zones

	"github.com/stretchr/testify/require"
)

func zoneNamed(t *testing.T, name string) *time.Location {
	zone, err := time.LoadLocation(name)
	require.NoError(t, err)
	return zone
}

func instant(t *testing.T, text string) time.Time {
	at, err := time.Parse(time.RFC3339, text)
	require.NoError(t, err)
	return at
}

// oddPeriods are whole periods, from the rules of each zone.
var oddPeriods = []struct {
	zone, start string
	period      Period
	length      time.Duration
}{
	{"UTC", "2024-02-01T00:00:00Z", Month, 29 * day},
	{"UTC", "2024-12-30T00:00:00Z", Week, 7 * day},
	{"Europe/Berlin", "2024-03-31T00:00:00+01:00", Day, 23 * time.Hour},
	{"Europe/Berlin", "2024-10-27T00:00:00+02:00", Day, 25 * time.Hour},
	{"Europe/Berlin", "2024-10-27T02:00:00+02:00", Hour, time.Hour},
	{"Europe/Berlin", "2024-10-27T02:00:00+01:00", Hour, time.Hour},
	{"Europe/Berlin", "2024-10-21T00:00:00+02:00", Week, 7*day + time.Hour},
	{"Europe/Berlin", "2040-12-31T00:00:00+01:00", Day, day},
	{"Asia/Kathmandu", "2024-05-05T10:00:00+05:45", Hour, time.Hour},
	{"Australia/Lord_Howe", "2024-10-06T02:30:00+11:00", Hour, time.Hour / 2},
	{"Pacific/Chatham", "2024-09-29T02:00:00+12:45", Hour, 45 * time.Minute}, // 02:45 jumps to 03:45
	{"Pacific/Chatham", "2024-09-29T03:45:00+13:45", Hour, 15 * time.Minute},
	{"Pacific/Chatham", "2024-04-07T03:00:00+13:45", Hour, time.Hour},       // 03:45 jumps back to 02:45
	{"America/Sao_Paulo", "2018-11-03T00:00:00-03:00", Day, day},            // it ends without a midnight
	{"America/Sao_Paulo", "2018-11-04T01:00:00-02:00", Day, 23 * time.Hour}, // it starts without one
	{"America/Sao_Paulo", "2019-02-16T00:00:00-02:00", Day, 25 * time.Hour},
	{"America/Havana", "2020-10-01T00:00:00-04:00", Month, 31 * day},     // it ends at the first of two midnights
	{"America/Havana", "2020-11-01T00:00:00-04:00", Day, 25 * time.Hour}, // and this has both
	{"Pacific/Apia", "2011-12-29T00:00:00-10:00", Day, day},              // the 30th never came
}

func TestPeriodEnd(t *testing.T) {
	for _, c := range oddPeriods {
		start := instant(t, c.start).In(zoneNamed(t, c.zone))
		require.Equal(t, start, c.period.End(start.Add(-1)), "%+v", c)
		for _, in := range []time.Duration{0, min(time.Hour, c.length/3), c.length / 2, c.length - 1} {
			require.Equal(t, c.length, c.period.End(start.Add(in)).Sub(start), "%+v", c)
		}
	}
	require.Zero(t, Period(0).End(time.Now()))
	require.Equal(t, "week Period(5)", Week.String()+" "+Period(5).String())
}
