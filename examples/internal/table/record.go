package table

import (
	"encoding/csv"
	"errors"
	"io"
	"iter"
	"strings"
)

// A record is all the cells of one row, but for the empty ones at its end.
type record struct {
	cells []string
	text  string // as it is written, without the space around it
	line  int
	end   int // the offset at which the next row starts
}

// records yields the rows of text that are not blank. Lines are counted from first.
func records(text string, first int, separator rune) iter.Seq2[record, error] {
	if separator == spaces {
		return typedRecords(text, first)
	}
	return func(yield func(record, error) bool) {
		in, end := newCSV(text, separator), 0
		in.LazyQuotes = true // for the inch mark in 5" disk
		for {
			cells, err := in.Read()
			if err != nil {
				if !errors.Is(err, io.EOF) {
					yield(record{}, err)
				}
				return
			}
			line, _ := in.FieldPos(0)
			start := end
			end = int(in.InputOffset())
			r := record{cells, strings.Trim(text[start:end], " \n"), first + line - 1, end}
			spansLines := false
			for i, cell := range cells {
				spansLines = spansLines || strings.Contains(cell, "\n")
				cells[i] = strings.Join(strings.Fields(cell), " ")
			}
			if spansLines { // a stray quote would swallow other rows, so this one must be strict CSV
				if _, strict := newCSV(r.text, separator).Read(); strict != nil {
					err = atLine(r.line, errors.New("a quote is not closed"))
				}
			}
			for len(r.cells) > 0 && r.cells[len(r.cells)-1] == "" {
				r.cells = r.cells[:len(r.cells)-1]
			}
			if len(r.cells) > 0 && !yield(r, err) {
				return
			}
		}
	}
}

func newCSV(text string, separator rune) *csv.Reader {
	in := csv.NewReader(strings.NewReader(text))
	in.Comma, in.FieldsPerRecord = separator, -1
	in.TrimLeadingSpace = separator != '\t' // it would swallow empty cells
	return in
}

// typedRecords cuts each line at its spaces, and drops the punctuation at its ends.
func typedRecords(text string, first int) iter.Seq2[record, error] {
	return func(yield func(record, error) bool) {
		r := record{line: first}
		for line := range strings.Lines(text) {
			r.text, r.end = strings.TrimSpace(line), r.end+len(line)
			if r.cells = strings.Fields(strings.Trim(r.text, punctuation)); len(r.cells) > 0 && !yield(r, nil) {
				return
			}
			r.line++
		}
	}
}

// firstRecord returns the first row that is not blank, if it is sound and near.
func firstRecord(text string, first int, separator rune) (_ record, ok bool) {
	for r, err := range records(text[:min(len(text), 2*maxLineBytes)], first, separator) {
		return r, err == nil
	}
	return record{}, false
}
