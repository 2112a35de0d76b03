package trie

import (
	"io"
	"math"

	"github.com/sysalgo/sysalgo/internal/frame"
	"github.com/sysalgo/sysalgo/trie/internal/ranked"
)

// ErrCorrupt means that saved bytes are damaged, cut short or not a Dict.
var ErrCorrupt = frame.ErrCorrupt

// The format is specified in docs/formats.md.
var dictFormat = frame.Format{Name: "trie", Magic: "SADI", Version: 1}

// WriteTo saves the words and weights that d holds when it is called, and
// returns the number of bytes written. Searches and changes go on meanwhile,
// however slow w is. The fold is not saved.
func (d *Dict) WriteTo(w io.Writer) (int64, error) {
	v := d.words.Read()
	defer v.Done()
	out := dictFormat.NewWriter(w)
	out.Uvarint(uint64(v.Len()))
	for e := range v.All() {
		out.Sized([]byte(e.Word()))
		out.Uvarint(e.Weight)
	}
	return out.Finish()
}

// ReadFrom replaces the words of d with those that [Dict.WriteTo] saved, and
// returns the number of bytes read. It reads nothing past their end. Searches
// see the old words until the new ones are whole, and after an error d is as it
// was. Damage gives an error that matches [ErrCorrupt].
//
// The words are filed under the fold of d. If that is the fold that they were
// saved under, loading is several times faster than calling Set for each.
// Memory grows only as bytes arrive, so [io.LimitReader] bounds it. A second
// goroutine builds the tree meanwhile, and ends before ReadFrom returns.
func (d *Dict) ReadFrom(r io.Reader) (int64, error) {
	counted := &io.LimitedReader{R: r, N: math.MaxInt64}
	in := dictFormat.NewReader(counted, math.MaxInt64)
	words, err := ranked.Build(func(yield func(wordEntry) bool) {
		word := make([]byte, 0, ranked.StackKey)
		for n := in.Uvarint(); n > 0 && in.Err() == nil; n-- {
			word = in.AppendSized(word[:0])
			if !yield(wordEntry{Key: ranked.NewKey(word, d.form), Weight: in.Uvarint()}) {
				return
			}
		}
	})
	if err != nil {
		in.Corruptf("%v", err)
	}
	if err = in.Finish(); err == nil {
		d.words.Replace(words)
	}
	return math.MaxInt64 - counted.N, err
}
