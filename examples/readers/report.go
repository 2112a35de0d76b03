package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"text/tabwriter"
	"time"

	"github.com/sysalgo/sysalgo/bitmap"
)

// A question asks who read two posts but not a third.
type question struct{ both, and, not string }

func (l *visitLog) report(w io.Writer, q question) error {
	posts := maps.Collect(l.byPost.All())
	if len(posts) == 0 {
		return errors.New("the log has no visits")
	}
	complete, err := q.complete(posts)
	if err != nil {
		return err
	}
	days, err := l.byDay()
	if err != nil {
		return err
	}
	if err := reportDays(w, days); err != nil {
		return err
	}
	if !complete {
		fmt.Fprintln(w, "\nthe log has fewer than three posts, so none are compared")
		return nil
	}
	audience := bitmap.AndNot(bitmap.And(posts[q.both], posts[q.and]), posts[q.not])
	var first []uint64
	for reader := range audience.All() {
		if first = append(first, reader); len(first) == 5 {
			break
		}
	}
	_, err = fmt.Fprintf(w, "\n%d read %q and %q but not %q, starting with %v\n", audience.Count(), q.both, q.and, q.not, first)
	return err
}

// complete puts the most read posts in place of those that were not named, and
// reports whether there were enough.
func (q *question) complete(posts map[string]*bitmap.Bitmap) (bool, error) {
	left := slices.SortedFunc(maps.Keys(posts), func(a, b string) int {
		return cmp.Or(cmp.Compare(posts[b].Count(), posts[a].Count()), cmp.Compare(a, b))
	})
	left = slices.DeleteFunc(left, func(post string) bool { return post == q.both || post == q.and || post == q.not })
	for _, post := range []*string{&q.both, &q.and, &q.not} {
		switch {
		case *post != "" && posts[*post] == nil:
			return false, fmt.Errorf("nobody read %q", *post)
		case *post == "" && len(left) > 0:
			*post, left = left[0], left[1:]
		}
	}
	return q.both != "" && q.and != "" && q.not != "", nil
}

// reportDays prints each day's readers, and their retention if the log goes on
// for a week. A day with no visits is a nil set, which is empty.
func reportDays(w io.Writer, readers map[time.Time]*bitmap.Bitmap) error {
	out := tabwriter.NewWriter(w, 0, 0, 3, ' ', 0)
	fmt.Fprintln(out, "date\treaders\tback on day 7\tback within 7 days")
	days := slices.SortedFunc(maps.Keys(readers), time.Time.Compare)
	for _, day := range days {
		today, retention := readers[day], "-\t-"
		if !day.AddDate(0, 0, 7).After(days[len(days)-1]) {
			var week [7]*bitmap.Bitmap
			for i := range week {
				week[i] = readers[day.AddDate(0, 0, i+1)]
			}
			percent := func(back *bitmap.Bitmap) float64 { return 100 * float64(today.AndCount(back)) / float64(today.Count()) }
			retention = fmt.Sprintf("%.1f%%\t%.1f%%", percent(week[6]), percent(bitmap.Or(week[:]...)))
		}
		fmt.Fprintf(out, "%s\t%d\t%s\n", day.Format(time.DateOnly), today.Count(), retention)
	}
	return out.Flush()
}
