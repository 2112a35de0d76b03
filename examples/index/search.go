package main

import (
	"bufio"
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/sysalgo/sysalgo/bitmap"
)

func search(path, query string, stdout, notes io.Writer) error {
	data, err := mapFile(path)
	if err != nil {
		return err
	}
	x, err := decode(data)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	clauses, err := x.parse(query)
	if err != nil {
		return err
	}
	var matches bitmap.Bitmap
	for _, c := range clauses {
		c.addMatches(&matches, uint64(x.lines))
	}
	fmt.Fprintf(notes, "%d of %d lines match\n", matches.Count(), x.lines)
	out := bufio.NewWriter(stdout)
	for line := range matches.All() {
		fmt.Fprintf(out, "%d: %s\n", line, x.entry(int(line)-1))
	}
	return out.Flush()
}

// A term is a word that a line must have, or must not have.
type term struct {
	lines bitmap.Cursor
	at    uint64 // the last line that the cursor gave
	not   bool
}

// seek returns the first line, from the given one on, that has the word.
func (t *term) seek(line uint64) uint64 {
	if t.at < line {
		var ok bool
		if t.at, ok = t.lines.SkipTo(line); !ok {
			t.at = math.MaxUint64
		}
	}
	return t.at
}

// A clause is the terms between two ORs.
type clause []term

// addMatches moves to the first line that no term rules out, again and again.
// A rare word thus lets the other cursors skip most of their lines.
func (c clause) addMatches(matches *bitmap.Bitmap, lines uint64) {
	for line := uint64(1); line <= lines; {
		next := line
		for i := range c {
			if at := c[i].seek(next); !c[i].not {
				next = max(next, at)
			} else if at == next && next <= lines {
				next++
			}
		}
		if next == line {
			matches.Add(line)
			next++
		}
		line = next
	}
}

func (x index) parse(query string) ([]clause, error) {
	var clauses []clause
	var c clause
	previous := "OR"
	for _, token := range append(strings.Fields(query), "OR") {
		needsWord := previous == "AND" || previous == "OR" || previous == "NOT"
		words := splitWords(token)
		switch {
		case needsWord && (token == "AND" || token == "OR" || token == previous):
			return nil, fmt.Errorf("query %q lacks a word beside AND, OR or NOT", query)
		case token == "OR":
			clauses, c = append(clauses, c), nil
		case token == "AND" || token == "NOT":
		case len(words) != 1 || strings.ContainsAny(token, `()"*-`):
			return nil, fmt.Errorf("%q is not one word: use only letters and digits, with spaces between words", token)
		default:
			set, err := x.lookup(words[0])
			if err != nil {
				return nil, err
			}
			c = append(c, term{lines: set.Cursor(), not: previous == "NOT"})
		}
		previous = token
	}
	return clauses, nil
}
