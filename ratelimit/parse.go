package ratelimit

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"
	"time"
	"unicode"
)

// ParseLimit reads a limit from a flag or a configuration file: a count, a
// slash and a duration, and then perhaps "burst" and a size.
//
//	100/m
//	5/10s
//	1000/24h burst 50
//	0.5/s
//	unlimited
//
// A count with a fraction is kept exactly, and without a size the bucket holds
// that count rounded up. So "2.5/s" is 5 in every 2 s, with a Burst of 3.
//
// The duration is one of [time.ParseDuration], or one of its units alone. The longest
// unit is "h". For a day of the calendar, see [Quota].
func ParseLimit(s string) (Limit, error) {
	l, err := parseLimit(s)
	if err != nil {
		return Limit{}, fmt.Errorf("ratelimit: limit %.80q: %w", s, err)
	}
	if err := l.Validate(); err != nil {
		return Limit{}, fmt.Errorf("%w, in the limit %.80q", err, s)
	}
	return l, nil
}

func parseLimit(s string) (l Limit, err error) {
	s = strings.ToLower(strings.TrimSpace(s))
	if s == "unlimited" {
		return Unlimited, nil
	}
	count, rest, _ := strings.Cut(s, "/")
	words := strings.Fields(rest)
	hasBurst := len(words) == 3 && words[1] == "burst"
	if len(words) != 1 && !hasBurst {
		return l, errors.New(`it is not of the form "100/m", "1000/24h burst 50" or "unlimited"`)
	}
	per := words[0]
	if strings.TrimFunc(per, unicode.IsLetter) == "" {
		per = "1" + per
	}
	if l.Per, err = time.ParseDuration(per); err != nil {
		return l, fmt.Errorf("%.40q is not a duration; the units are ns, us, ms, s, m and h", words[0])
	}
	if hasBurst {
		if l.Burst, err = strconv.ParseInt(words[2], 10, 64); err != nil || l.Burst <= 0 {
			return l, fmt.Errorf("the burst %.40q is not a positive whole number below 2^63", words[2])
		}
	}
	return l.withCount(strings.TrimSpace(count))
}

// withCount returns l with the count in text. If that has a fraction, both the
// count and Per are multiplied by the least number that makes it whole.
func (l Limit) withCount(text string) (Limit, error) {
	const maxDecimals = 18
	whole, decimals, _ := strings.Cut(text, ".")
	digits, err := strconv.ParseInt(whole+decimals, 10, 64)
	if err != nil || len(decimals) > maxDecimals || strings.ContainsAny(decimals, "+-") {
		return l, fmt.Errorf("the count %.40q is not a number below 2^63, such as 100 or 0.5", text)
	}
	count := big.NewRat(digits, int64(math.Pow10(len(decimals))))
	scale := count.Denom().Int64()
	if l.Per.Abs() > Never/time.Duration(scale) {
		return l, fmt.Errorf("the count %.40q has too many decimals for so long a duration", text)
	}
	l.Count, l.Per = count.Num().Int64(), l.Per*time.Duration(scale)
	if l.Burst == 0 && scale > 1 && l.Count > 1 {
		l.Burst = l.Count/scale + 1
	}
	return l, nil
}
