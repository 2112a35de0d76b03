package main

import (
	"bytes"
	"encoding/binary"
	"errors"
	"sort"

	"github.com/sysalgo/sysalgo/bitmap"
)

// An index is a file of entries: each line of the text, and then each word in
// order, followed by its set of line numbers. Numbers are little-endian uint64s.
//
//	| magic | lines | words | each entry's offset, then the file's size | entries |
type index struct {
	data         []byte
	lines, words int
}

const (
	magic      = "lineidx1"
	headerSize = len(magic) + 16
)

var le = binary.LittleEndian

func encode(lines int, entries [][]byte) []byte {
	data := le.AppendUint64(le.AppendUint64([]byte(magic), uint64(lines)), uint64(len(entries)-lines)/2)
	offset := uint64(headerSize + 8*(len(entries)+1))
	for _, e := range entries {
		data, offset = le.AppendUint64(data, offset), offset+uint64(len(e))
	}
	return append(le.AppendUint64(data, offset), bytes.Join(entries, nil)...)
}

// decode checks that the offsets are in the file, and that it is whole. It reads
// no entry, so it takes the same time for an index of any size.
func decode(data []byte) (index, error) {
	if len(data) >= headerSize+8 && bytes.HasPrefix(data, []byte(magic)) {
		lines, words, room := le.Uint64(data[len(magic):]), le.Uint64(data[len(magic)+8:]), uint64(len(data)-headerSize)/8
		if n := lines + 2*words; max(lines, words, n) < room && le.Uint64(data[headerSize+8*int(n):]) == uint64(len(data)) {
			return index{data, int(lines), int(words)}, nil
		}
	}
	return index{}, errors.New("not an index, or not a whole one")
}

// entry returns entry i. Damaged offsets give wrong bytes, but none outside the file.
func (x index) entry(i int) []byte {
	end := min(le.Uint64(x.data[headerSize+8*(i+1):]), uint64(len(x.data)))
	return x.data[min(le.Uint64(x.data[headerSize+8*i:]), end):end]
}

// lookup returns the lines that have a word, as a view of the file.
func (x index) lookup(word string) (*bitmap.Bitmap, error) {
	i, found := sort.Find(x.words, func(i int) int { return bytes.Compare([]byte(word), x.entry(x.lines+2*i)) })
	if !found {
		return new(bitmap.Bitmap), nil
	}
	return bitmap.ViewRoaring(x.entry(x.lines + 2*i + 1))
}
