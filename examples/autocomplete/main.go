// Autocomplete is a search box for the terminal. It loads a word list, and
// answers each line typed with matches, corrections or keypad words. It finds
// a phrase by its words, in any order.
package main

import (
	"bufio"
	_ "embed"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/sysalgo/sysalgo/trie"
)

const usage = `usage: autocomplete [flags] [FILE]

Answers each line of standard input with matches, corrections or, for digits,
the words that they spell on a telephone keypad. A phrase is found by its words,
in any order. Case, accents, punctuation and small typos do not matter.

FILE has one word or phrase a line. A whole number at the end of a line, after a
space, tab, comma or semicolon, is its count: higher counts are suggested first.
Where few lines end in a number, as in a list of films, it is part of the title.
A table with more columns may name those two word and count in a header.
Without FILE, a small built-in list is used.

A packed list opens at once, however long it is. Its phrases match only from
their start.

`

//go:embed words.txt
var builtIn string

func main() {
	err := run(os.Args[1:], os.Stdin, os.Stdout, os.Stderr)
	if err != nil && !errors.Is(err, flag.ErrHelp) {
		fmt.Fprintln(os.Stderr, "autocomplete:", err)
		os.Exit(1)
	}
}

func run(args []string, stdin io.Reader, stdout, stderr io.Writer) error {
	flags := flag.NewFlagSet("autocomplete", flag.ContinueOnError)
	flags.SetOutput(stderr)
	flags.Usage = func() {
		fmt.Fprint(stderr, usage)
		flags.PrintDefaults()
	}
	k := flags.Int("n", 5, "the most suggestions of each kind")
	edits := flags.Int("edits", trie.MaxEdits, "the most typing mistakes to forgive; a short word is forgiven fewer")
	packTo := flags.String("pack", "", "write the list to this `file`, packed, and stop")
	packed := flags.String("packed", "", "use this `file` from -pack in the place of FILE")
	if err := flags.Parse(args); err != nil {
		return err
	}
	switch {
	case *k < 1:
		return fmt.Errorf("-n is %d, and must be at least 1", *k)
	case *edits < 0 || *edits > trie.MaxEdits:
		return fmt.Errorf("-edits is %d, and must be from 0 to %d", *edits, trie.MaxEdits)
	case flags.NArg() > 1:
		return fmt.Errorf("unexpected argument %q: give the flags, then one file", flags.Arg(1))
	case *packed != "" && (*packTo != "" || flags.NArg() > 0):
		return errors.New("-packed names the list, so give no FILE or -pack with it")
	}

	var box searchBox
	if *packed != "" {
		words, err := openPacked(*packed)
		if err != nil {
			return err
		}
		box = searchBox{words, words.Complete}
	} else {
		words, err := loadFile(flags.Arg(0), stderr)
		if err != nil {
			return err
		}
		if *packTo != "" {
			return writePacked(*packTo, words)
		}
		box = newSearchBox(words)
	}
	fmt.Fprintf(stderr, "%d words. Type a prefix, a misspelt word or keypad digits, then Enter.\n", box.words.Len())

	// Not through textfile, which would hold back a first line of one letter.
	lines := bufio.NewScanner(stdin)
	for lines.Scan() {
		if query := strings.TrimSpace(strings.TrimPrefix(lines.Text(), "\ufeff")); query != "" {
			if _, err := fmt.Fprintf(stdout, "%s\n%s", query, box.answer(query, *edits, *k)); err != nil {
				return err
			}
		}
	}
	if err := lines.Err(); err != nil {
		return fmt.Errorf("reading a query: %w", err)
	}
	return nil
}
