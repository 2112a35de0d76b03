// Index builds an inverted index of a text file, and searches it.
//
//	go run ./examples/index build book.txt book.index
//	go run ./examples/index search book.index holmes AND watson NOT said OR violin
//
// The index holds each word's line numbers as a Roaring set. A search maps the
// file and reads in place only the sets that it needs.
package main

import (
	"fmt"
	"io"
	"os"
	"strings"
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

func run(args []string, stdout, stderr io.Writer) error {
	switch {
	case len(args) == 3 && args[0] == "build":
		return build(args[1], args[2], stderr)
	case len(args) >= 3 && args[0] == "search":
		return search(args[1], strings.Join(args[2:], " "), stdout, stderr)
	case len(args) == 1 && (args[0] == "-h" || args[0] == "--help"):
		_, err := fmt.Fprintln(stderr, usage)
		return err
	}
	return fmt.Errorf("cannot read the arguments %q\n%s", args, usage)
}
