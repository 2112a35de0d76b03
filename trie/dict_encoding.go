package trie

import (
	"io"

	"github.com/sysalgo/sysalgo/internal/frame"
	"github.com/sysalgo/sysalgo/trie/internal/ranked"
)

// ErrCorrupt means that saved bytes are damaged, cut short or of another kind.
var ErrCorrupt = frame.ErrCorrupt

// The format is specified in docs/formats.md.
var dictFormat = frame.Format{Name: "trie", Magic: "SADI", Version: 1}

type byPointer = frame.ByPointer

func (d *Dict) codec() frame.Codec {
	return frame.Codec{Format: dictFormat, Encode: d.encode, Decode: d.decode}
}

func (d *Dict) encode(out *frame.Writer) {
	v := d.words.Read()
	defer v.Done()
	out.Uvarint(uint64(v.Len()))
	for e := range v.All() {
		out.Sized([]byte(e.Word()))
		out.Uvarint(e.Weight)
	}
}

func (d *Dict) decode(in *frame.Reader) (keep func()) {
	words, err := ranked.Build(func(yield func(wordEntry) bool) {
		word := make([]byte, 0, ranked.StackKey)
		for n := in.Uvarint(); n > 0 && in.Err() == nil; n-- {
			word = in.AppendSized(word[:0])
			if !yield(wordEntry{Key: ranked.NewKey(word, d.fold.form), Weight: in.Uvarint()}) {
				return
			}
		}
	})
	if err != nil {
		in.Corruptf("%v", err)
	}
	return func() { d.words.Replace(words) }
}

// WriteTo saves the words and their weights to w. Goroutines may go on using d, however
// slow w is: the words are saved as they were when the call began.
func (d *Dict) WriteTo(w io.Writer) (int64, error) { return d.codec().WriteTo(w) }

// ReadFrom replaces the contents of d with what [Dict.WriteTo] saved, and reads nothing
// past its end. After an error, such as [ErrCorrupt], d is as it was. Searches see the
// old words until the new ones are whole.
//
// The fold is not saved, and d keeps its own, so make d with [NewDict] first if it
// needs one. Loading is several times faster than calling Set for each word.
func (d *Dict) ReadFrom(r io.Reader) (int64, error) { return d.codec().ReadFrom(r) }

// MarshalBinary returns the bytes that [Dict.WriteTo] writes.
func (d *Dict) MarshalBinary() ([]byte, error) { return d.codec().MarshalBinary() }

// UnmarshalBinary is like [Dict.ReadFrom], but data must hold nothing else.
func (d *Dict) UnmarshalBinary(data []byte) error { return d.codec().UnmarshalBinary(data) }

// MarshalJSON returns the bytes that [Dict.WriteTo] writes, as a base64 string.
func (d *Dict) MarshalJSON() ([]byte, error) { return d.codec().MarshalJSON() }

// UnmarshalJSON reverses [Dict.MarshalJSON]. For null and {} it does nothing.
func (d *Dict) UnmarshalJSON(text []byte) error { return d.codec().UnmarshalJSON(text) }
