package ratelimit

import (
	"errors"
	"fmt"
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
//
// The duration is one of [time.ParseDuration], or one of its units alone. So the
// longest unit is "h": for a day of the calendar, see [Quota].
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
	count, rest, _ := strings.Cut(s, "/")
	words := strings.Fields(rest)
	hasBurst := len(words) == 3 && words[1] == "burst"
	if len(words) != 1 && !hasBurst {
		return l, errors.New(`it is not of the form "100/m" or "1000/24h burst 50"`)
	}
	if l.Count, err = strconv.ParseInt(strings.TrimSpace(count), 10, 64); err != nil {
		return l, fmt.Errorf("the count %.40q is not a whole number below 2^63", count)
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
	return l, nil
}
