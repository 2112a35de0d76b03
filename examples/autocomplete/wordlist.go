package main

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/sysalgo/sysalgo/examples/internal/table"
	"github.com/sysalgo/sysalgo/trie"
)

var columns = table.Columns{
	{"word", "words", "phrase", "term", "title", "name"},
	{"count", "counts", "frequency", "freq", "weight", "population"},
}

// load reads a word list. The counts of a repeated word are added together, and
// a word without one counts once.
func load(r io.Reader, notes io.Writer) (*trie.Dict, error) {
	dict := trie.NewDict(trie.Fold)
	var anyCount bool
	var uncounted error // the first phrase with no count
	err := table.Read(r, columns, notes, func(row table.Row) (err error) {
		word, count := row.Cells[0], uint64(1)
		switch {
		case word == "":
			return fmt.Errorf("count %q has no word", row.Cells[1])
		case row.Cells[1] != "":
			count, err = row.Count(1)
			anyCount = true
		case uncounted == nil && row.Loose && strings.Contains(word, " "):
			// Among counted words, this is more likely a title or a bad number.
			uncounted = fmt.Errorf("line %d: %q has several words and no count, though other lines have counts: give it one or remove it", row.Line, word)
		}
		dict.Add(word, count)
		return err
	})
	switch {
	case err != nil:
		return nil, err
	case anyCount && uncounted != nil:
		return nil, uncounted
	case dict.Len() == 0:
		return nil, errors.New("there are no words")
	}
	return dict, nil
}
