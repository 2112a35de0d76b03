package main

import (
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"strings"
	"time"

	"github.com/sysalgo/sysalgo/bitmap"
	"github.com/sysalgo/sysalgo/examples/internal/table"
	"github.com/sysalgo/sysalgo/trie"
)

// A visitLog keeps who read each post, and who read on each day.
type visitLog struct {
	byPost bitmap.Counter[string]
	byDate bitmap.Counter[date]
	order  dateOrder
}

func (l *visitLog) add(post string, reader uint64, d date) {
	l.byPost.Add(post, reader)
	l.byDate.Add(d, reader)
}

// byDay returns the readers of each day. The order of day and month is known only
// when the whole log has been read.
func (l *visitLog) byDay() (map[time.Time]*bitmap.Bitmap, error) {
	days := make(map[time.Time]*bitmap.Bitmap)
	for d, readers := range l.byDate.All() {
		day := l.order.day(d)
		days[day] = bitmap.Or(days[day], readers)
	}
	return days, l.order.check()
}

var columns = table.Columns{{"post", "page"}, {"reader", "user"}, {"date", "day", "time"}}

func (l *visitLog) load(path string, stdin io.Reader, notes io.Writer) error {
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		defer file.Close()
		stdin = file
	}
	spellings := make(map[string]string) // of posts, without case and accents
	return table.Read(stdin, columns, notes, func(row table.Row) error {
		post, id := row.Cells[0], row.Cells[1]
		if post == "" && row.Lacks(0, "post", notes) || row.Lacks(1, "reader", notes) || row.Lacks(2, "date", notes) {
			return nil
		}
		if l.byPost.Count(post) == 0 { // such names may be codes, in which case matters, so they are not merged
			folded := strings.TrimRight(trie.Fold(post), "./")
			if other, ok := spellings[folded]; ok {
				fmt.Fprintf(notes, "line %d: counted %.40q and %.40q as two posts: spell them alike if they are one\n", row.Line, other, post)
			}
			spellings[folded] = post
		}
		reader, err := row.Count(1)
		if err != nil || strings.ContainsAny(id, "eE") { // a spreadsheet has rounded it
			return fmt.Errorf("reader %q is not an ID: write all its digits, and nothing else", id)
		}
		d, err := parseDate(row.Cells[2])
		if err != nil {
			return err
		}
		l.order.add(d, row.Line, row.Cells[2])
		l.add(post, reader, d)
		return nil
	})
}

// simulate makes up two weeks of visits, in which a few users read far more
// often than most.
func (l *visitLog) simulate() {
	const users = 50_000_000
	posts := []string{"launch", "launch", "launch", "recap", "recap", "pricing"}
	r := rand.New(rand.NewPCG(1, 1))
	for i := range 14 {
		day := time.Date(2026, time.March, 1+i, 0, 0, 0, 0, time.UTC)
		for range 5000 {
			reader := r.Uint64N(users >> r.IntN(16))
			l.add(posts[r.IntN(len(posts))], reader, date{day, day})
		}
	}
}
