package table

import (
	"cmp"
	"fmt"
	"iter"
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

var (
	sepLine       = regexp.MustCompile(`(?i)^"?sep=.?"?\s*\n`)
	lastNumber    = regexp.MustCompile(`^(.*?)[ ,;"]+([^ ,;"]*\d[^ ,;"]*)$`)
	firstNumber   = regexp.MustCompile(`^([^ ,;"]*\d[^ ,;"]*)[ ,;"]+(.*)$`)
	groupedAtEnd  = regexp.MustCompile(`[ ,;]\d{1,3}([, ]\d{3})+$`)
	furtherColumn = regexp.MustCompile(`[,;][^ ]|[,;] +\d+ *[,;]`) // in a phrase, a comma has a space after it
)

// A layout says where the data lies in a file.
type layout struct {
	body      string // the text below the header
	first     int    // the number of its first line
	header    int    // the header's line, or 0
	title     string // the first line above the header
	separator rune
	at        []int // where each wanted column is in a row
	width     int   // the columns that the header names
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

// findHeader looks for a line that names all the columns.
func findHeader(text string, first int, columns Columns) (l layout, ok bool) {
	l.body = text
	for l.header = first; l.header < first+sampleLines; l.header++ {
		var line string
		line, l.body, _ = strings.Cut(l.body, "\n")
		l.first = l.header + 1
		for _, l.separator = range separators {
			// Further down a list of phrases, "word count" may be one of them.
			if next, _, _ := strings.Cut(l.body, "\n"); l.separator == spaces && l.title != "" && !hasDigit(next) {
				continue
			}
			for r, err := range records(line, 0, l.separator) {
				if l.at, l.width = columns.find(r.cells), len(r.cells); l.at != nil && err == nil {
					return l, true
				}
			}
		}
		l.title = cmp.Or(l.title, strings.Trim(line, punctuation))
	}
	return l, false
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
		var split, lines int
		var numbers []int // by column
		for r, err := range records(text, first, separator) {
			if lines++; len(r.cells) > 1 && err == nil {
				split++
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
			if 2*n > split {
				numeric = append(numeric, i)
			} else {
				other = append(other, i)
			}
		}
		switch {
		case 2*split < lines || len(numeric) == 0 || len(other) == 0:
		case len(numeric) > 1:
			return layout{}, fmt.Errorf("line %d: columns %d and %d both hold numbers: add a header that names the columns",
				first, numeric[0]+1, numeric[1]+1)
		default:
			return layout{body: text, first: first, separator: separator, at: []int{other[0], numeric[0]}, width: len(numbers)}, nil
		}
	}
	return layout{body: text, first: first, separator: spaces, at: []int{0, 1}, width: 2}, nil
}

// rows yields the wanted cells of each row.
func (l layout) rows() iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		for r, err := range records(l.body, l.first, l.separator) {
			row := Row{Line: r.line, Loose: l.separator == spaces || l.header == 0 && len(r.cells) == 1, comma: l.separator == ','}
			if err == nil {
				row.Cells, err = l.pick(r.cells, row.Loose)
				err = atLine(r.line, err)
			}
			if !yield(row, err) {
				return
			}
		}
	}
}

func (l layout) pick(cells []string, loose bool) ([]string, error) {
	switch {
	case loose && (l.width == 2 || l.header == 0):
		return splitPhrase(strings.Join(cells, " "), l.at[1] == 0)
	case l.header == 0 && l.separator == ',' && groupedAtEnd.MatchString(strings.Join(cells, ",")):
		return nil, errGrouped(strings.Join(cells, ","))
	case len(cells) > l.width && l.separator == spaces:
		name, end := l.at[0], l.at[0]+1+len(cells)-l.width
		cells = slices.Replace(cells, name, end, strings.Join(cells[name:end], " "))
	case len(cells) > l.width && slices.ContainsFunc(cells[l.width:], isNumber):
		return nil, fmt.Errorf("%d columns, where there should be %d: put quotes around any cell that holds %q", len(cells), l.width, l.separator)
	}
	picked := make([]string, len(l.at))
	for i, at := range l.at {
		if at < len(cells) {
			picked[i] = cells[at]
		}
	}
	return picked, nil
}

// splitPhrase parts a typed line into its words and its number, if it has one.
func splitPhrase(line string, numberFirst bool) ([]string, error) {
	cells := []string{line, ""}
	if m := firstNumber.FindStringSubmatch(line); numberFirst && m != nil {
		cells = []string{m[2], m[1]}
	} else if m := lastNumber.FindStringSubmatch(line); !numberFirst && m != nil {
		if groupedAtEnd.MatchString(line) {
			return nil, errGrouped(line)
		}
		cells = m[1:]
	}
	if furtherColumn.MatchString(cells[0]) {
		return nil, fmt.Errorf("%.60q has more columns than other lines: add a header that names the columns", line)
	}
	return cells, nil
}

func errGrouped(line string) error {
	return fmt.Errorf("cannot tell where the number starts in %.60q: write it in plain digits, after a tab", line)
}
