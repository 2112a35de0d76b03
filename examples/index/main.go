// Index builds an inverted index of a text file, and searches it.
//
//	go run ./examples/index build book.txt book.index
//	go run ./examples/index search book.index holmes AND watson NOT said OR violin
//
// The index holds each word's line numbers as a Roaring set. A search maps the
// file, and reads in place only the sets and the lines that it needs.
package main

import (
	"fmt"
	"io"
	"math"
	"os"
	"strings"

	"github.com/sysalgo/sysalgo/bitmap"
)

const usage = `usage: index build TEXT INDEX
       index search INDEX QUERY...

A search prints the lines that match. A query is words with AND, OR and NOT in
capitals; words side by side mean AND, and OR binds last. A word is a run of
letters and digits, in any case and with any accents.`

func main() {
	if err := run(os.Args[1:], os.Stdout, os.Stderr); err != nil {
		fmt.Fprintln(os.Stderr, "index:", err)
		os.Exit(1)
	}
}

func run(args []string, stdout, notes io.Writer) error {
	switch {
	case len(args) == 3 && args[0] == "build":
		return build(args[1], args[2], notes)
	case len(args) >= 3 && args[0] == "search":
		data, err := mapFile(args[1])
		if err != nil {
			return err
		}
		return search(data, strings.Join(args[2:], " "), stdout, notes)
	case len(args) == 1 && (args[0] == "-h" || args[0] == "--help"):
		_, err := fmt.Fprintln(notes, usage)
		return err
	}
	return fmt.Errorf("cannot read the arguments %q\n%s", args, usage)
}

func search(data []byte, query string, stdout, notes io.Writer) error {
	x := open(data)
	var matches bitmap.Bitmap
	var terms []term // since the last OR
	previous := "OR"
	for _, token := range append(strings.Fields(query), "OR") {
		needsWord := previous == "AND" || previous == "OR" || previous == "NOT"
		switch words := splitWords(token); {
		case needsWord && (token == "AND" || token == "OR" || token == previous):
			return fmt.Errorf("query %q lacks a word beside AND, OR or NOT", query)
		case token == "OR":
			addMatches(&matches, terms, uint64(x.lines))
			terms = nil
		case token == "AND" || token == "NOT":
		case len(words) != 1 || strings.ContainsAny(token, `()"*-`):
			return fmt.Errorf("%q is not one word: use only letters and digits, with spaces between words", token)
		default:
			terms = append(terms, term{lines: x.lookup(words[0]).Cursor(), not: previous == "NOT"})
		}
		previous = token
	}
	var out []byte
	for line := range matches.All() {
		out = fmt.Appendf(out, "%d: %s\n", line, x.entry(int(line)-1))
	}
	if x.err != nil {
		return x.err
	}
	fmt.Fprintf(notes, "%d of %d lines match\n", matches.Count(), x.lines)
	_, err := stdout.Write(out)
	return err
}

// A term is a word that a line must have, or must not have.
type term struct {
	lines bitmap.Cursor
	at    uint64 // the last line that the cursor gave
	not   bool
}

// seek returns the first line, from the given one on, that the term may allow.
func (t *term) seek(line uint64) uint64 {
	if t.at < line {
		var ok bool
		if t.at, ok = t.lines.SkipTo(line); !ok {
			t.at = math.MaxInt64
		}
	}
	switch {
	case !t.not:
		return t.at
	case t.at == line:
		return line + 1
	}
	return line
}

// addMatches moves to the first line that no term rules out, again and again.
// A rare word thus lets the other cursors skip most of their lines.
func addMatches(matches *bitmap.Bitmap, terms []term, lines uint64) {
	for line := uint64(1); line <= lines; {
		next := line
		for i := range terms {
			next = max(next, terms[i].seek(next))
		}
		if next == line {
			matches.Add(line)
		}
		line = max(next, line+1)
	}
}
