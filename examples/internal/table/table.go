// Package table reads rows of text and numbers as people and spreadsheets save
// them: with any usual separator and line end, and with titles, units and totals
// around the data.
package table

import (
	"fmt"
	"io"
	"math"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/sysalgo/sysalgo/examples/internal/textfile"
)

const maxLineBytes = 1 << 16

// Columns says what a program wants from a file: one column of text, and then
// some of numbers. Each has the names that a header may give it, the preferred
// one first.
type Columns [][]string

// A Row holds the wanted cells of one row, in the order of the Columns.
type Row struct {
	Cells []string
	Text  string // the whole row, as it is written
	Line  int
	Loose bool // no separator set the text apart, so it may hold more than a name
	comma bool // the file has commas between its columns
}

var (
	noValue = regexp.MustCompile(`(?i)^(|[-–—?]+|#?n/?a|nan|null|none|unknown|\\N)$`)
	unit    = regexp.MustCompile(`^[(\[]\D*[)\]]$`)
	total   = regexp.MustCompile(`(?i)^((grand )?totals?|sum):?$`)
)

// Read calls use for each row of data, and adds the line's number to any error.
// It tells notes what it leaves out. A file needs a header, unless there is only
// one column of numbers; a row may then lack its number.
func Read(r io.Reader, columns Columns, notes io.Writer, use func(Row) error) error {
	text, err := readText(r)
	if err != nil {
		return err
	}
	l, err := findLayout(text, columns)
	if err != nil {
		return err
	}
	if l.title != "" {
		fmt.Fprintf(notes, "left out what is above the header on line %d, from %.40q\n", l.header, l.title)
	}
	var held Row    // the last row may be a total, so each waits for the next
	var sum float64 // of the first numbers in the rows before held
	var n int
	underHeader := l.header > 0
	flush := func() error {
		if held.Cells == nil {
			return nil
		}
		v, _ := held.value(1)
		sum += v
		if n++; n%250_000 == 0 {
			fmt.Fprintf(notes, "read %d rows\n", n)
		}
		return atLine(held.Line, use(held))
	}
	for row, err := range l.rows() {
		if err := flush(); err != nil {
			return err
		}
		switch {
		case err != nil:
			return err
		case underHeader && row.isUnits():
			fmt.Fprintf(notes, "left out line %d, a row of units: %.40q\n", row.Line, row.Cells)
		default:
			held = row
		}
		underHeader = false
	}
	if n > 0 && total.MatchString(held.Cells[0]) {
		if v, err := held.value(1); err == nil && math.Abs(v-sum) <= math.Abs(sum)/1000 || held.Cells[1] == "" && sum != 0 {
			fmt.Fprintf(notes, "left out line %d, a total: %.40q\n", held.Line, held.Cells)
			return nil
		}
		fmt.Fprintf(notes, "line %d: read %q as data, since it is not the sum of the rows above\n", held.Line, held.Cells[0])
	}
	return flush()
}

// Lacks reports whether cell i is blank, or says that it has no value, as n/a
// does. If so it tells notes that the row is left out for want of the named value.
func (r Row) Lacks(i int, name string, notes io.Writer) bool {
	if hasDigit(r.Cells[i]) || !noValue.MatchString(r.Cells[i]) {
		return false
	}
	fmt.Fprintf(notes, "left out line %d, which has no %s: %.40q\n", r.Line, name, r.Cells)
	return true
}

// isUnits reports whether the row has a unit in place of every number.
func (r Row) isUnits() bool {
	return !slices.ContainsFunc(r.Cells[1:], func(cell string) bool {
		return !unit.MatchString(cell) && (r.Cells[0] != "" || hasDigit(cell))
	})
}

func atLine(line int, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("line %d: %w", line, err)
}

// readText returns the file with LF line ends and composed accents.
func readText(r io.Reader) (string, error) {
	text, err := textfile.ReadAll(r)
	if err != nil {
		return "", err
	}
	n := 0
	for line := range strings.Lines(text) {
		if n++; len(line) > maxLineBytes {
			return "", fmt.Errorf("line %d is longer than %d bytes: put one row on each line", n, maxLineBytes)
		}
	}
	return norm.NFC.String(text), nil
}
