package main

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"slices"
	"sort"
	"strings"
	"unicode"

	"github.com/sysalgo/sysalgo/bitmap"
	"github.com/sysalgo/sysalgo/examples/internal/textfile"
	"github.com/sysalgo/sysalgo/trie"
)

// An index is a file of entries: each line of the text, and then each word in
// order, followed by its set of line numbers. Each entry ends with a CRC-32 of its
// own, so a search checks only what it reads. Numbers are little-endian uint64s.
//
//	| magic | lines | words | each entry's offset, then the file's size | entries |
type index struct {
	data         []byte
	lines, words int
	err          error // set once any damage has been seen
}

const (
	magic      = "lineidx1"
	headerSize = len(magic) + 16
)

var le = binary.LittleEndian

func splitWords(text string) []string {
	return strings.FieldsFunc(trie.Fold(text), func(r rune) bool { return !unicode.In(r, unicode.L, unicode.M, unicode.N) })
}

func build(textPath, indexPath string, notes io.Writer) error {
	if old, err := mapFile(indexPath); err == nil && len(old) > 0 && !bytes.HasPrefix(old, []byte(magic)) {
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
	var sets bitmap.Counter[string]
	for line := range strings.Lines(text) {
		entries = append(entries, []byte(strings.TrimSpace(line)))
		for _, word := range splitWords(line) {
			sets.Add(word, uint64(len(entries)))
		}
	}
	fmt.Fprintf(notes, "%d lines, %d different words\n", len(entries), sets.Len())
	data := le.AppendUint64(le.AppendUint64([]byte(magic), uint64(len(entries))), uint64(sets.Len()))
	for _, word := range slices.Sorted(sets.Keys()) {
		set, _ := sets.Get(word).AppendRoaring(nil) // textfile gives far fewer than 2^32 lines
		entries = append(entries, []byte(word), set)
	}
	data = append(data, make([]byte, 8*(len(entries)+1))...)
	le.PutUint64(data[headerSize:], uint64(len(data)))
	for i, e := range entries {
		data = le.AppendUint32(append(data, e...), checksum(i, e))
		le.PutUint64(data[headerSize+8*(i+1):], uint64(len(data)))
	}
	// A search may have the old file mapped, so it is replaced and not overwritten.
	temp := fmt.Sprint(indexPath, ".", os.Getpid(), ".tmp")
	defer os.Remove(temp)
	if err := os.WriteFile(temp, data, 0o600); err != nil {
		return err
	}
	return os.Rename(temp, indexPath)
}

// checksum covers the entry's number too, so that a wrong offset cannot pass.
func checksum(i int, entry []byte) uint32 { return crc32.Update(^uint32(i), crc32.IEEETable, entry) }

// open checks that the offsets are in the file, and that it is whole. It reads
// no entry, so it takes the same time for an index of any size.
func open(data []byte) *index {
	if len(data) >= headerSize && bytes.HasPrefix(data, []byte(magic)) {
		lines, words, room := le.Uint64(data[len(magic):]), le.Uint64(data[len(magic)+8:]), uint64(len(data)-headerSize)/8
		if n := lines + 2*words; max(lines, words, n) < room && le.Uint64(data[headerSize+8*int(n):]) == uint64(len(data)) {
			return &index{data: data, lines: int(lines), words: int(words)}
		}
	}
	return &index{err: errors.New("the file is not an index, or not a whole one")}
}

// entry returns entry i, or nil if it is damaged.
func (x *index) entry(i int) []byte {
	end := min(le.Uint64(x.data[headerSize+8*(i+1):]), uint64(len(x.data)))
	e := x.data[min(le.Uint64(x.data[headerSize+8*i:]), end):end]
	if n := len(e) - crc32.Size; n >= 0 && le.Uint32(e[n:]) == checksum(i, e[:n]) {
		return e[:n]
	}
	x.err = errors.New("the index is damaged: build it again")
	return nil
}

// lookup returns the lines that have a word, as a view of the file. A nil set is empty.
func (x *index) lookup(word string) (lines *bitmap.Bitmap) {
	if i, found := sort.Find(x.words, func(i int) int { return bytes.Compare([]byte(word), x.entry(x.lines+2*i)) }); found {
		if set := x.entry(x.lines + 2*i + 1); x.err == nil {
			lines, x.err = bitmap.ViewRoaring(set)
		}
	}
	return lines
}
