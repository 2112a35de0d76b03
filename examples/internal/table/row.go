package table

import (
	"fmt"
	"iter"
	"regexp"
	"slices"
	"strings"
)

var (
	lastNumber    = regexp.MustCompile(`^(.*?)[ ,;"]+([^ ,;"]*\d[^ ,;"]*)$`)
	firstNumber   = regexp.MustCompile(`^([^ ,;"]*\d[^ ,;"]*)[ ,;"]+(.*)$`)
	groupedAtEnd  = regexp.MustCompile(`[ ,;]\d{1,3}([, ]\d{3})+$`)
	furtherColumn = regexp.MustCompile(`[,;][^ ]|[,;] +\d+ *[,;]`) // in a phrase, a comma has a space after it
)

// rows yields the wanted cells of each row.
func (l layout) rows() iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		for r, err := range records(l.body, l.first, l.separator) {
			row := Row{Text: r.text, Line: r.line, Loose: l.isLoose(r), comma: l.separator == ','}
			if err == nil {
				row.Cells, err = l.pick(r, row.Loose)
				err = atLine(r.line, err)
			}
			if !yield(row, err) {
				return
			}
		}
	}
}

// isList reports whether the rows may be typed as a phrase and its number.
func (l layout) isList() bool { return l.header == 0 || l.width == 2 }

func (l layout) isLoose(r record) bool {
	return l.separator == spaces || l.isList() && len(r.cells) == 1 && (l.header == 0 || !strings.ContainsRune(r.text, l.separator))
}

func (l layout) pick(r record, loose bool) ([]string, error) {
	cells := r.cells
	if loose && l.isList() {
		return splitPhrase(strings.Join(cells, " "), l.at[1] == 0)
	}
	if phrase, ok := l.punctuated(r); ok {
		return phrase, nil
	}
	textIsLast := l.at[0] == slices.Max(l.at) // so further cells may be the rest of it
	switch {
	case l.header == 0 && l.separator == ',' && groupedAtEnd.MatchString(strings.Join(cells, ",")):
		return nil, errGrouped(strings.Join(cells, ","))
	case len(cells) > l.width && l.separator == spaces:
		name, end := l.at[0], l.at[0]+1+len(cells)-l.width
		cells = slices.Replace(cells, name, end, strings.Join(cells[name:end], " "))
	case len(cells) > l.width && (textIsLast || slices.ContainsFunc(cells[l.width:], isNumber)):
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

// punctuated reads a row of a list whose phrases may hold the separator without
// quotes, as in Paris, Texas,5.
func (l layout) punctuated(r record) (cells []string, ok bool) {
	if !l.isList() || len(r.cells) == 2 && l.width == 2 || !strings.ContainsRune(",;", l.separator) || strings.Contains(r.text, `"`) {
		return nil, false
	}
	numberFirst, number := l.at[1] == 0, r.cells[len(r.cells)-1]
	if numberFirst {
		number = r.cells[0]
	}
	cells, err := splitPhrase(strings.Join(strings.Fields(r.text), " "), numberFirst)
	return cells, err == nil && cells[1] == number && isNumber(number)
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
