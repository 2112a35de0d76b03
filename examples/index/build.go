package main

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode"

	"github.com/sysalgo/sysalgo/bitmap"
	"github.com/sysalgo/sysalgo/examples/internal/textfile"
	"github.com/sysalgo/sysalgo/trie"
)

func splitWords(text string) []string {
	return strings.FieldsFunc(trie.Fold(text), func(r rune) bool { return !unicode.In(r, unicode.L, unicode.M, unicode.N) })
}

func build(textPath, indexPath string, notes io.Writer) error {
	if old, err := os.ReadFile(indexPath); err == nil && len(old) > 0 && !bytes.HasPrefix(old, []byte(magic)) {
		return fmt.Errorf("%s is not an index, so it was not replaced", indexPath)
	}
	file, err := os.Open(textPath)
	if err != nil {
		return err
	}
	defer file.Close()
	text, err := textfile.ReadAll(file)
	if err != nil {
		return fmt.Errorf("%s: %w", textPath, err)
	}
	var entries [][]byte
	var sets trie.Map[*bitmap.Bitmap]
	for line := range strings.Lines(text) {
		entries = append(entries, []byte(strings.TrimSpace(line)))
		for _, word := range splitWords(line) {
			set, ok := sets.Get(word)
			if !ok {
				set = new(bitmap.Bitmap)
				sets.Set(word, set)
			}
			set.Add(uint64(len(entries)))
		}
	}
	lines := len(entries)
	for word, set := range sets.All() {
		data, err := set.AppendRoaring(nil)
		if err != nil {
			return err
		}
		entries = append(entries, []byte(word), data)
	}
	fmt.Fprintf(notes, "%d lines, %d different words\n", lines, sets.Len())
	// A search may have the old file mapped, so it is replaced and not overwritten.
	temp := fmt.Sprint(indexPath, ".", os.Getpid(), ".tmp")
	defer os.Remove(temp)
	if err := os.WriteFile(temp, encode(lines, entries), 0o600); err != nil {
		return err
	}
	return os.Rename(temp, indexPath)
}
