package main

import (
	"flag"
	"fmt"
	"io"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestSimulatedLog(t *testing.T) {
	var stdout strings.Builder
	require.NoError(t, run(nil, nil, &stdout, io.Discard))
	require.Contains(t, stdout.String(), "2026-03-14")
	require.Contains(t, stdout.String(), `read "launch" and "recap" but not "pricing"`)
}

const visits = `date,post,reader
2026-03-01,launch,1
2026-03-01,launch,1
2026-03-01,launch,2
2026-03-01,launch,3
2026-03-01,launch,18446744073709551615
2026-03-03T09:30:00Z,recap,1
2026-03-08 23:59,recap,2
2026-03-08,pricing,2
2026-03-09,recap,3
`

func answer(log string, args ...string) (string, error) {
	var stdout strings.Builder
	err := run(append(args, "-"), strings.NewReader(log), &stdout, io.Discard)
	return regexp.MustCompile(` +`).ReplaceAllString(stdout.String(), " "), err
}

func TestAnswers(t *testing.T) {
	got, err := answer(visits)
	require.NoError(t, err)
	require.Equal(t, `date readers back on day 7 back within 7 days
2026-03-01 4 25.0% 50.0%
2026-03-03 1 - -
2026-03-08 1 - -
2026-03-09 1 - -

2 read "launch" and "recap" but not "pricing", starting with [1 3]
`, got)

	got, err = answer(visits, "-both", "pricing", "-not", "launch")
	require.NoError(t, err)
	require.Contains(t, got, `0 read "pricing" and "recap" but not "launch"`)

	got, err = answer("post,reader,date\nlaunch,1,2026-03-01\n")
	require.NoError(t, err)
	require.Contains(t, got, "fewer than three posts")
}

func TestDatesAsPeopleWriteThem(t *testing.T) {
	written := func(layout string) (string, error) {
		log := "date\tpost\treader\n"
		for i, day := range []int{1, 2, 3, 8, 13} {
			log += fmt.Sprintf("%s\tlaunch\t%d\n", time.Date(2026, time.March, day, 9, 30, 0, 0, time.UTC).Format(layout), i%3)
		}
		return answer(log)
	}
	want, err := written(time.DateOnly)
	require.NoError(t, err)
	for _, layout := range []string{
		"2006/01/02", "2006-1-2", "20060102", "2006年1月2日", "2 Jan 2006", "02-Jan-06", "2th of January 2006", "02.01.2006",
		"2/1/2006 15:04", "1/2/2006 3:04 PM", "Monday, January 2, 2006 at 15:04", time.RFC1123Z, "02/Jan/2006",
	} {
		got, err := written(layout)
		require.NoError(t, err, layout)
		require.Equal(t, want, got, layout)
	}
}

func TestRowsWithNoReaderAreLeftOut(t *testing.T) {
	var want, got, notes strings.Builder
	require.NoError(t, run([]string{"-"}, strings.NewReader(visits), &want, io.Discard))
	require.NoError(t, run([]string{"-"}, strings.NewReader(visits+"2026-03-04,launch,\nn/a,launch,7\n2026-03-04,,7\n"), &got, &notes))
	require.Equal(t, want.String(), got.String())
	require.Contains(t, notes.String(), "line 11, which has no reader")
	require.Contains(t, notes.String(), "line 12, which has no date")
	require.Contains(t, notes.String(), "line 13, which has no post")
}

func TestPostsThatLookAlikeGetANote(t *testing.T) {
	var notes strings.Builder
	require.NoError(t, run([]string{"-"}, strings.NewReader(visits+"2026-03-04,LAUNCH.,7\n"), io.Discard, &notes))
	require.Contains(t, notes.String(), `line 11: counted "launch" and "LAUNCH." as two posts`)
}

func FuzzParseDate(f *testing.F) {
	f.Add("Sun, 1st Mar 2026 09:30")
	f.Add("01.03.2026")
	f.Fuzz(func(t *testing.T, cell string) {
		if d, err := parseDate(cell); err == nil && !d.dayFirst.IsZero() && !d.monthFirst.IsZero() && d.dayFirst != d.monthFirst {
			require.Equal(t, d.dayFirst.Day(), int(d.monthFirst.Month()))
			require.Equal(t, d.monthFirst.Day(), int(d.dayFirst.Month()))
		}
	})
}

func TestBadLogs(t *testing.T) {
	for row, cause := range map[string]string{
		"03/04/2026,launch,1":            `line 11: date "03/04/2026" could be day first or month first`,
		"13/03/2026,a,1\n03/14/2026,a,1": `line 11: date "13/03/2026" has the day first, but line 12`,
		"26/03/01,launch,1":              "year in full",
		"1 Mar 09:30,launch,1":           "year in full",
		"31.02.2026,launch,1":            `date "31.02.2026" is not a day`,
		"2026-03-04,launch,ann":          `line 11: reader "ann"`,
		"2026-03-04,launch,1.54E+18":     `line 11: reader "1.54E+18"`,
	} {
		_, err := answer(visits + row)
		require.ErrorContains(t, err, cause)
	}
	_, err := answer(visits, "-not", "careers")
	require.ErrorContains(t, err, `nobody read "careers"`)
	_, err = answer("date,post,reader\n")
	require.ErrorContains(t, err, "no visits")
}

func TestBadArguments(t *testing.T) {
	require.ErrorContains(t, run([]string{"visits.csv"}, nil, io.Discard, io.Discard), "visits.csv")
	require.ErrorContains(t, run([]string{"-", "-not", "recap"}, nil, io.Discard, io.Discard), "after the flags")
}

func TestHelp(t *testing.T) {
	var stderr strings.Builder
	require.ErrorIs(t, run([]string{"-h"}, nil, io.Discard, &stderr), flag.ErrHelp)
	require.Contains(t, stderr.String(), "-both")
}
