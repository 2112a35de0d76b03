package ratelimit

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestParseLimit(t *testing.T) {
	for text, want := range map[string]Limit{
		"100/m":               {100, time.Minute, 0},
		"5/10s":               {5, 10 * time.Second, 0},
		"1000/24h burst 50":   {1000, day, 50},
		" 7 / 1h30m\tburst 1": {7, 90 * time.Minute, 1},
		"0.5/s":               {1, 2 * time.Second, 0},
		".25/m burst 4":       {1, 4 * time.Minute, 4},
		"2.5/s":               {5, 2 * time.Second, 3},
		"0.333/s":             {333, 1000 * time.Second, 1},
		"10.00/S Burst 2":     {10, time.Second, 2},
		" Unlimited\n":        Unlimited,
		"3/µs":                {3, time.Microsecond, 0},
		"0/s burst 9":         {0, time.Second, 9},
	} {
		got, err := ParseLimit(text)
		require.NoError(t, err)
		require.Equal(t, want, got)
	}
	for text, want := range map[string]string{
		"":                       "not of the form",
		"100":                    "not of the form",
		"100/":                   "not of the form",
		"100/m 5":                "not of the form",
		"100/m burst 5 more":     "not of the form",
		"-5/s":                   "Count -5",
		"1,5/s":                  `count "1,5"`,
		"1.5.0/s":                `count "1.5.0"`,
		".-5/s":                  `count ".-5"`,
		"-0.5/s":                 "negative",
		"0.000000001/24h":        "too many decimals",
		"unlimited/s":            `count "unlimited"`,
		"99999999999999999999/s": "below 2^63",
		"5/fortnight":            `"fortnight" is not a duration`,
		"5/10":                   `"10" is not a duration`,
		"5/h30m":                 `"h30m" is not a duration`,
		"5/0s":                   "Per 0s",
		"5/-1s":                  "Per -1s",
		"0/s":                    "admits nothing",
		"5/s burst 0":            `burst "0"`,
		"5/s burst -1":           `burst "-1"`,
	} {
		got, err := ParseLimit(text)
		require.ErrorContains(t, err, want, text)
		require.Zero(t, got)
	}
}

func FuzzParseLimit(f *testing.F) {
	f.Add("1000/24h burst 50")
	f.Add("+1/.5ms")
	f.Add("12.125/s")
	f.Fuzz(func(t *testing.T, text string) {
		l, err := ParseLimit(text)
		if err != nil {
			return
		}
		require.NoError(t, l.Validate())
		text = fmt.Sprintf("%d/%v", l.Count, l.Per)
		if l.Burst > 0 {
			text += fmt.Sprint(" burst ", l.Burst)
		}
		again, err := ParseLimit(text)
		require.NoError(t, err)
		require.Equal(t, l, again)
	})
}
