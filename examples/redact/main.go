// Redact copies standard input to standard output, and hides the given words or
// secrets on the way. It can follow a live log.
//
//	tail -f app.log | go run ./examples/redact -list secrets.txt
//	echo 'you ｉｄïｏｔ' | go run ./examples/redact -words idiot
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode/utf8"

	"github.com/sysalgo/sysalgo/examples/internal/textfile"
	"github.com/sysalgo/sysalgo/trie"
)

const usage = `usage: redact [-exact] [-words] [-mask text] [-list path] [pattern...] < input > output

Redact replaces each pattern in its input with a mask. Patterns that overlap get
one mask between them, so no part of either shows. Other users of the machine can
see a program's arguments, so put secrets in a list. Input with a byte-order mark
comes out as plain UTF-8; any other passes byte for byte.

`

func main() {
	if err := run(os.Args[1:], os.Stdin, os.Stdout, os.Stderr); err != nil {
		fmt.Fprintln(os.Stderr, "redact:", err)
		os.Exit(1)
	}
}

func run(args []string, stdin io.Reader, stdout, stderr io.Writer) error {
	flags := flag.NewFlagSet("redact", flag.ContinueOnError)
	flags.SetOutput(stderr)
	flags.Usage = func() {
		fmt.Fprint(stderr, usage)
		flags.PrintDefaults()
	}
	exact := flags.Bool("exact", false, "compare bytes; without it, case, accents and width are ignored")
	words := flags.Bool("words", false, "hide only whole words")
	mask := flags.String("mask", "***", "the `text` to write in place of a match")
	path := flags.String("list", "", "read patterns from this `path`, one a line, without the spaces around them")
	if err := flags.Parse(args); errors.Is(err, flag.ErrHelp) {
		return nil
	} else if err != nil {
		return err
	}

	config := trie.MatcherConfig{Fold: !*exact, WholeWords: *words, Unspaced: true}
	patterns := flags.Args()
	if *path != "" {
		listed, err := readList(*path)
		if err != nil {
			return err
		}
		patterns = append(listed, patterns...)
	}
	if len(patterns) == 0 {
		return errors.New("there is nothing to hide: give a pattern, or a -list that has one")
	}
	m, err := trie.NewMatcher(patterns, config)
	if err != nil {
		return err
	}
	return m.Redact(stdout, textfile.NewReader(stdin), *mask)
}

// readList returns the lines of a file that are not blank. Its errors never quote
// one, since it may be a secret.
func readList(path string) (patterns []string, err error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(textfile.NewReader(file), trie.MaxMatcherBytes+1))
	if err != nil {
		return nil, err
	}
	if len(data) > trie.MaxMatcherBytes {
		return nil, fmt.Errorf("%s is over the limit of %d MiB", path, trie.MaxMatcherBytes>>20)
	}
	number := 0
	for line := range strings.Lines(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(data))) {
		// A line in another encoding would match nothing, and let its secret through.
		if number++; !utf8.ValidString(line) || strings.Contains(line, "\x00") {
			return nil, fmt.Errorf("%s, line %d: this is not UTF-8 text; save the list as UTF-8", path, number)
		}
		if line = strings.TrimSpace(line); line != "" {
			patterns = append(patterns, line)
		}
	}
	return patterns, nil
}
