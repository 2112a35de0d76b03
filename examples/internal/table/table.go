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
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/sysalgo/sysalgo/examples/internal/textfile"
)

const (
	maxBytes     = 1 << 30
	maxLineBytes = 1 << 16
)

// Columns says what a program wants from a file: one column of text, and then
// some of numbers. Each has the names that a header may give it, the preferred
// one first.
type Columns [][]string

// A Row holds the wanted cells of one row, in the order of the Columns.
type Row struct {
	Cells []string
	Line  int
	Loose bool // no separator set the text apart, so it may hold more than a name
	comma bool // the file has commas between its columns
}

var (
	lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")
	unit     = regexp.MustCompile(`^[(\[]\D*[)\]]$`)
	total    = regexp.MustCompile(`(?i)^((grand )?totals?|sum):?$`)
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
	data, err := io.ReadAll(io.LimitReader(textfile.NewReader(r), maxBytes+1))
	if err != nil {
		return "", err
	}
	if len(data) > maxBytes {
		return "", fmt.Errorf("the file is larger than %d MiB", maxBytes>>20)
	}
	text, n := lineEnds.Replace(string(data)), 0
	for line := range strings.Lines(text) {
		switch n++; {
		case !utf8.ValidString(line) || strings.Contains(line, "\x00"):
			return "", fmt.Errorf("line %d: %.40q is not UTF-8 text: save the file as UTF-8", n, strings.TrimSpace(line))
		case len(line) > maxLineBytes:
			return "", fmt.Errorf("line %d is longer than %d bytes: put one row on each line", n, maxLineBytes)
		}
	}
	return norm.NFC.String(text), nil
}
