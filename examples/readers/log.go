package main

import (
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"strings"
	"time"

	"github.com/sysalgo/sysalgo/bitmap"
	"github.com/sysalgo/sysalgo/examples/internal/table"
)

// A visitLog keeps who read each post, and who read on each day.
type visitLog struct {
	byPost bitmap.Counter[string]
	byDay  bitmap.Counter[time.Time] // midnight, in UTC
}

func (l *visitLog) add(post string, reader uint64, day time.Time) {
	l.byPost.Add(post, reader)
	l.byDay.Add(day, reader)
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
	return table.Read(stdin, columns, notes, func(row table.Row) error {
		post, id, date := row.Cells[0], row.Cells[1], row.Cells[2]
		if post == "" {
			return errors.New("there is no post")
		}
		reader, err := row.Count(1)
		if err != nil || strings.ContainsAny(id, "eE") { // a spreadsheet has rounded it
			return fmt.Errorf("reader %q is not an ID: write all its digits, and nothing else", id)
		}
		day, err := time.Parse(time.DateOnly, date[:min(len(date), len(time.DateOnly))])
		if err != nil {
			return fmt.Errorf("date %q does not start like 2026-03-31", date)
		}
		l.add(post, reader, day)
		return nil
	})
}

// simulate makes up two weeks of visits, in which a few users read far more
// often than most.
func (l *visitLog) simulate(users uint64) {
	posts := []string{"launch", "launch", "launch", "recap", "recap", "pricing"}
	r := rand.New(rand.NewPCG(1, 1))
	for day := range 14 {
		for range 5000 {
			reader := r.Uint64N(max(users>>r.IntN(16), 1))
			l.add(posts[r.IntN(len(posts))], reader, time.Date(2026, time.March, 1+day, 0, 0, 0, 0, time.UTC))
		}
	}
}
