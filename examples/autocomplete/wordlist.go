package main

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
	"unicode"

	"github.com/sysalgo/sysalgo/examples/internal/table"
	"github.com/sysalgo/sysalgo/trie"
)

var columns = table.Columns{
	{"word", "words", "phrase", "term", "title", "name"},
	{"count", "counts", "frequency", "freq", "weight", "population"},
}

// loadFile loads the list at path or, if that is empty, the built-in one.
func loadFile(path string, notes io.Writer) (*trie.Dict, error) {
	if path == "" {
		return load(strings.NewReader(builtIn), notes)
	}
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	words, err := load(f, notes)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return words, nil
}

// writePacked replaces a file only if that is a packed list too, so that a slip
// in the arguments cannot destroy the list that it was made from.
func writePacked(path string, words *trie.Dict) error {
	if _, err := openPacked(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("-pack replaces only a packed list: %w", err)
	}
	data, err := trie.Pack(words.All(), trie.PackConfig{Fold: true})
	if err != nil {
		return err
	}
	return os.WriteFile(path, data, 0o666)
}

// openPacked reads the file. A program with a fixed list would use go:embed.
func openPacked(path string) (*trie.Packed, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	words, err := trie.OpenPacked(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return words, nil
}

// load reads a word list. The counts of a repeated word are added together, and
// a word without one counts once.
func load(r io.Reader, notes io.Writer) (*trie.Dict, error) {
	var rows []table.Row
	if err := table.Read(r, columns, notes, func(row table.Row) error { rows = append(rows, row); return nil }); err != nil {
		return nil, err
	}
	if len(rows) == 0 {
		return nil, errors.New("there are no words")
	}
	counted := slices.ContainsFunc(rows, hasNumber) && !numbersAreInTitles(rows, notes)
	dict := trie.NewDict(trie.Fold)
	for _, row := range rows {
		word, count, err := row.Cells[0], uint64(1), error(nil)
		switch {
		case word == "":
			err = fmt.Errorf("count %q has no word", row.Cells[1])
		case counted && hasNumber(row):
			count, err = row.Count(1)
		case hasNumber(row):
			word = strings.Trim(row.Text, `",;`)
		case counted && row.Loose && strings.Contains(word, " "): // among counted words, more likely a heading or a bad number
			err = fmt.Errorf("%q has several words and no count, though other lines have counts: give it one or remove it", word)
		}
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", row.Line, err)
		}
		dict.Add(word, count)
	}
	return dict, nil
}

func hasNumber(row table.Row) bool { return row.Cells[1] != "" }

// numbersAreInTitles tells a list that has Apollo 13 from one that counts Apollo
// 13 times. Only a number after a space is in doubt. A line with no number speaks
// for titles. So does one that ends in a name such as S24, and so do two lines that
// differ only in their numbers.
func numbersAreInTitles(rows []table.Row, notes io.Writer) bool {
	bare, numbered, last := 0, map[string]bool{}, table.Row{}
	for _, row := range rows {
		switch {
		case !hasNumber(row):
			bare++
		case !row.Loose || strings.Contains(row.Text, "\t") || !strings.HasSuffix(strings.Trim(row.Text, `",;`), " "+row.Cells[1]):
			return false
		case strings.IndexFunc(row.Cells[1], unicode.IsLetter) == 0:
			bare, last = bare+1, row
		default:
			numbered[row.Cells[0]], last = true, row
		}
	}
	repeats := len(rows) - bare - len(numbered)
	inTitles := bare > 0 && bare+2*repeats > len(numbered)
	if inTitles {
		fmt.Fprintf(notes, "read each number as part of its title, as in %q on line %d: put a tab before a count\n", last.Text, last.Line)
	} else if bare+repeats > 0 {
		fmt.Fprintf(notes, "read each number as a count, as in %q on line %d: to keep it in the title, add a tab and a count to each line\n", last.Text, last.Line)
	}
	return inTitles
}
