package table

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

const (
	separators  = "\t;,| " // in the order in which they are tried
	spaces      = ' '      // the separator of a typed list, whose text has spaces too
	punctuation = " \u00a0\t,;\""
	sampleLines = 100 // the header, or what shows the layout, lies within these
)

var sepLine = regexp.MustCompile(`(?i)^"?sep=.?"?\s*\n`)

// A layout says where the data lies in a file.
type layout struct {
	body      string // the text below the header
	first     int    // the number of its first line
	header    int    // the header's line, or 0
	title     string // the first line above the header
	separator rune
	at        []int // where each wanted column is in a row
	width     int   // the columns that the header names, or that most rows have
}

func findLayout(text string, columns Columns) (layout, error) {
	first := 1
	if sep := sepLine.FindString(text); sep != "" { // the rows show the separator too
		text, first = text[len(sep):], 2
	}
	l, ok := findHeader(text, first, columns)
	switch {
	case ok:
		return l, nil
	case len(columns) == 2:
		return guessLayout(text, first)
	case strings.TrimSpace(text) == "":
		return layout{separator: spaces}, nil
	}
	var names []string
	for _, c := range columns {
		names = append(names, c[0])
	}
	return layout{}, fmt.Errorf("no header in the first %d lines, which start %.60q: one must name the columns %s",
		sampleLines, l.title, strings.Join(names, ", "))
}

// findHeader looks for a row that names all the columns.
func findHeader(text string, first int, columns Columns) (l layout, ok bool) {
	for l.header = first; l.header < first+sampleLines && text != ""; l.header++ {
		for _, l.separator = range separators {
			r, ok := firstRecord(text, l.header, l.separator)
			if l.at = columns.find(r.cells); !ok || l.at == nil || r.line != l.header {
				continue
			}
			l.body, l.first, l.width = text[r.end:], r.line+strings.Count(text[:r.end], "\n"), len(r.cells)
			if l.separator != spaces || l.fitsTypedRows() {
				return l, true
			}
		}
		var line string
		line, text, _ = strings.Cut(text, "\n")
		l.title = cmp.Or(l.title, strings.Trim(line, punctuation))
	}
	return l, false
}

// fitsTypedRows tells a typed header from a title or a phrase that happens to
// have the names in it, by the row below.
func (l layout) fitsTypedRows() bool {
	next, _ := firstRecord(l.body, l.first, spaces)
	if l.width == len(l.at) {
		return l.title == "" || hasDigit(next.text)
	}
	return len(next.cells) >= l.width && slices.ContainsFunc(next.cells, isNumber)
}

// find returns where each column is in a header, or nil if it is not one.
func (columns Columns) find(header []string) (at []int) {
	for _, names := range columns {
		i := -1
		for _, name := range names {
			if i = slices.IndexFunc(header, func(h string) bool { return strings.EqualFold(h, name) }); i >= 0 {
				break
			}
		}
		if i < 0 {
			return nil
		}
		at = append(at, i)
	}
	if len(columns) == 2 && slices.ContainsFunc(header, isNumber) { // the phrase "word count", and its count
		return nil
	}
	return at
}

// guessLayout finds the text and the number in a file with no header. The
// separator is the first that gives most rows a number in the same column.
func guessLayout(text string, first int) (layout, error) {
	for _, separator := range separators[:len(separators)-1] {
		lines := 0
		var numbers, widths []int // by column, and by row
		for r, err := range records(text, first, separator) {
			if lines++; len(r.cells) > 1 && err == nil {
				widths = append(widths, len(r.cells))
				numbers = append(numbers, make([]int, max(0, len(r.cells)-len(numbers)))...)
				for i, cell := range r.cells {
					if isNumber(cell) {
						numbers[i]++
					}
				}
			}
			if lines == sampleLines {
				break
			}
		}
		var numeric, other []int
		for i, n := range numbers {
			if 2*n > len(widths) {
				numeric = append(numeric, i)
			} else {
				other = append(other, i)
			}
		}
		switch {
		case 2*len(widths) < lines || len(numeric) == 0 || len(other) == 0:
		case len(numeric) > 1:
			return layout{}, fmt.Errorf("line %d: columns %d and %d both hold numbers: add a header that names the columns",
				first, numeric[0]+1, numeric[1]+1)
		default:
			slices.Sort(widths)
			width := max(widths[len(widths)/2], other[0]+1)
			return layout{body: text, first: first, separator: separator, at: []int{other[0], numeric[0]}, width: width}, nil
		}
	}
	return layout{body: text, first: first, separator: spaces, at: []int{0, 1}, width: 2}, nil
}
