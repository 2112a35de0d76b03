package bloom

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"slices"

	"github.com/sysalgo/sysalgo/internal/bloomlayout"
	"github.com/sysalgo/sysalgo/internal/frame"
)

// ErrCorrupt means that saved bytes are damaged, cut short or not a filter.
var ErrCorrupt = frame.ErrCorrupt

// WriteTo saves the filter to w through a small buffer, and returns the number
// of bytes written. They are the same on every machine, and every later release
// reads them.
func (f *Filter) WriteTo(w io.Writer) (int64, error) {
	if f.isZero() {
		return 0, errZero
	}
	out := bloomlayout.Format.NewWriter(w)
	f.encode(out)
	return out.Finish()
}

func (f *Filter) encode(out *frame.Writer) {
	shape := f.shape.Encode()
	out.Bytes(shape[:])
	var buf [128]uint64
	for words := range slices.Chunk(f.bits.Words(), len(buf)) {
		loadWords(buf[:len(words)], words) // other goroutines may be adding
		out.Uint64s(buf[:len(words)])
	}
}

// MarshalBinary returns the bytes that [Filter.WriteTo] writes.
func (f *Filter) MarshalBinary() ([]byte, error) {
	size := 8 * len(f.bits.Words())
	buf := bytes.NewBuffer(make([]byte, 0, size+size/4096+128)) // with room for the checksums
	if _, err := f.WriteTo(buf); err != nil {
		return nil, err
	}
	return buf.Bytes(), nil
}

// Read loads a filter that [Filter.WriteTo] saved, and reads nothing past its
// end. It fails if the saved form is longer than maxBytes, and with
// [ErrCorrupt] if it is damaged. If r is already at its end, the error also
// matches [io.EOF].
//
// It makes no second copy of the filter. Nor does it trust the stated size: it
// takes the filter's memory only after a 32nd of the bits have arrived.
func Read(r io.Reader, maxBytes int64) (*Filter, error) {
	return decode(bloomlayout.Format.NewReader(r, maxBytes))
}

// UnmarshalBinary replaces f with the filter saved in data. After an error, f
// is as it was.
func (f *Filter) UnmarshalBinary(data []byte) error {
	return unmarshal(data, bloomlayout.Format, decode, func(g *Filter) { *f = *g })
}

// unmarshal passes what data holds to keep, if data is one sound frame.
func unmarshal[T any](data []byte, format frame.Format, decode func(*frame.Reader) (T, error), keep func(T)) error {
	var decoded T
	var decodeErr error
	frameErr := format.Unmarshal(data, func(in *frame.Reader) { decoded, decodeErr = decode(in) })
	if err := cmp.Or(decodeErr, frameErr); err != nil {
		return err
	}
	keep(decoded)
	return nil
}

func decode(in *frame.Reader) (*Filter, error) {
	f, err := decodeFilter(in)
	if err = cmp.Or(err, in.Finish()); err != nil {
		return nil, err
	}
	return f, nil
}

// decodeFilter reverses [Filter.encode].
func decodeFilter(in *frame.Reader) (*Filter, error) {
	var header [bloomlayout.ShapeBytes]byte
	in.Bytes(header[:])
	shape, err := bloomlayout.DecodeShape(header)
	if err != nil {
		in.Corruptf("%v", err)
	}
	if !in.Expect(shape.Lines(), bloomlayout.LineBytes) {
		return nil, in.Err()
	}
	words, err := readLines(in, shape.Lines())
	if err != nil {
		return nil, err
	}
	return newFilter(shape, words), nil
}

// readLines reads the first 32nd of the lines before it makes room for all.
func readLines(in *frame.Reader, lines uint64) ([]uint64, error) {
	var head []uint64
	if lines > 1024 {
		var err error
		if head, err = readLines(in, lines/32); err != nil {
			return nil, err
		}
	}
	words, err := allocate(lines)
	if err != nil {
		return nil, fmt.Errorf("bloom: %w", err)
	}
	in.Uint64s(words[copy(words, head):])
	return words, in.Err()
}

// WriteTo is like [Filter.WriteTo].
func (s *SyncFilter) WriteTo(w io.Writer) (int64, error) { return s.load().WriteTo(w) }

// MarshalBinary is like [Filter.MarshalBinary].
func (s *SyncFilter) MarshalBinary() ([]byte, error) { return s.load().MarshalBinary() }

// ReadSync is [Read] for a SyncFilter.
func ReadSync(r io.Reader, maxBytes int64) (*SyncFilter, error) {
	f, err := Read(r, maxBytes)
	if err != nil {
		return nil, err
	}
	return share(f), nil
}

// UnmarshalBinary is like [Filter.UnmarshalBinary]. The filter may be in use:
// it changes in one step, and keys added before that step are dropped.
func (s *SyncFilter) UnmarshalBinary(data []byte) error {
	return unmarshal(data, bloomlayout.Format, decode, s.filter.Store)
}
