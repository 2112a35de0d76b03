package main

import (
	"fmt"
	"regexp"
	"strings"
	"time"
)

// A date is the day that a cell names if the file puts the day before the month,
// and the day that it names otherwise. They differ only for the likes of
// 01/03/2026. One is zero if the cell cannot be read that way.
type date struct{ dayFirst, monthFirst time.Time }

var (
	// aroundDate matches a weekday before the date, and a time of day after it.
	aroundDate = regexp.MustCompile(`(?i)^(mon|tue|wed|thu|fri|sat|sun)\pL*|(T|\s|\bat )\d+:\d.*`)
	datePart   = regexp.MustCompile(`(?i)(\d+)(?:st|nd|rd|th)?(?: of)?|([a-z]{3})[a-z]*`)

	// layouts are those with only one meaning, for the parts that datePart finds.
	layouts = []string{"2006 1 2", "20060102", "2006 Jan 2", "2 Jan 2006", "2 Jan 06", "Jan 2 2006"}
)

// parseDate returns the days that a cell may name, at midnight in UTC.
func parseDate(cell string) (date, error) {
	if day, err := time.Parse(time.DateOnly, cell[:min(len(cell), len(time.DateOnly))]); err == nil {
		return date{day, day}, nil
	}
	var parts []string
	for _, m := range datePart.FindAllStringSubmatch(aroundDate.ReplaceAllString(cell, ""), -1) {
		parts = append(parts, m[1]+m[2])
	}
	read := func(layout string) time.Time {
		day, _ := time.Parse(layout, strings.Join(parts, " ")) // zero on failure
		return day
	}
	for _, layout := range layouts {
		if day := read(layout); !day.IsZero() {
			return date{day, day}, nil
		}
	}
	if d := (date{read("2 1 2006"), read("1 2 2006")}); d != (date{}) {
		return d, nil
	}
	return date{}, fmt.Errorf("date %q is not a day with its year in full, such as 2026-03-31 or 31 Mar 2026", cell)
}

// A dateOrder works out from all of a file's dates whether the day or the month
// comes first. Each field names the first row of its kind, or is empty.
type dateOrder struct{ dayFirst, monthFirst, either string }

func (o *dateOrder) add(d date, line int, cell string) {
	kind := &o.either
	if d.monthFirst.IsZero() {
		kind = &o.dayFirst
	} else if d.dayFirst.IsZero() {
		kind = &o.monthFirst
	}
	if *kind == "" && !d.dayFirst.Equal(d.monthFirst) {
		*kind = fmt.Sprintf("line %d: date %q", line, cell)
	}
}

func (o *dateOrder) check() error {
	switch {
	case o.dayFirst != "" && o.monthFirst != "":
		return fmt.Errorf("%s has the day first, but %s has the month first: write dates like 2026-03-31", o.dayFirst, o.monthFirst)
	case o.dayFirst == "" && o.monthFirst == "" && o.either != "":
		return fmt.Errorf("%s could be day first or month first, and no other date shows which: write dates like 2026-03-31", o.either)
	}
	return nil
}

// day returns the day that d names in this file.
func (o *dateOrder) day(d date) time.Time {
	if o.monthFirst != "" {
		return d.monthFirst
	}
	return d.dayFirst
}
