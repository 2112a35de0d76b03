package ratelimit

import (
	"fmt"
	"sort"
	"time"
)

// A Period is a stretch of the calendar. The zero Period is not valid.
type Period int

// Each period starts when the local clock first shows its start, or jumps past it.
const (
	Hour  Period = iota + 1 // from a whole hour; an hour that the clock repeats counts twice
	Day                     // from midnight
	Week                    // from Monday, as in ISO 8601
	Month                   // from the first day
)

func (p Period) valid() bool { return p >= Hour && p <= Month }

// String returns "hour", "day", "week" or "month".
func (p Period) String() string {
	if !p.valid() {
		return fmt.Sprintf("Period(%d)", int(p))
	}
	return [...]string{Hour: "hour", Day: "day", Week: "week", Month: "month"}[p]
}

// End returns the moment at which the period that holds t ends, and the next
// starts, by the calendar of t's location. If p is not valid it returns the
// zero Time.
func (p Period) End(t time.Time) time.Time {
	const day = 24 * 3600
	year, month, date := t.Date()
	switch p {
	case Hour:
		return hourEnd(t)
	case Day:
		date++
	case Week:
		date += 7 - (int(t.Weekday())+6)%7
	case Month:
		month, date = month+1, 1
	default:
		return time.Time{}
	}
	// time.Date may answer with the day before where there is no midnight, and
	// with either one where there are two. So look for the first second at which
	// the clock shows the date.
	midnight := time.Date(year, month, date, 0, 0, 0, 0, time.UTC).Unix()
	after := func(seconds int) time.Time { return time.Unix(t.Unix()+int64(seconds), 0).In(t.Location()) }
	return after(sort.Search(33*day, func(seconds int) bool {
		u := after(seconds)
		_, offset := u.Zone()
		return u.Unix()+int64(offset) >= midnight
	}))
}

// hourEnd returns the moment after t at which the local clock reaches a whole
// hour, or jumps forward past one.
func hourEnd(t time.Time) time.Time {
	end := time.Unix(t.Unix()+3600-int64(60*t.Minute()+t.Second()), 0).In(t.Location())
	_, jump := t.ZoneBounds()
	if !jump.After(t) || !jump.Before(end) {
		return end
	}
	_, before := t.Zone()
	if _, after := jump.Zone(); jump.Unix()+int64(after) >= end.Unix()+int64(before) {
		return jump
	}
	return hourEnd(jump)
}
