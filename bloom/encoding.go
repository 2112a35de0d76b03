package bloom

import (
	"io"
	"slices"

	"github.com/sysalgo/sysalgo/internal/bloomlayout"
	"github.com/sysalgo/sysalgo/internal/frame"
)

// ErrCorrupt means that saved bytes are damaged, cut short or of another kind.
var ErrCorrupt = frame.ErrCorrupt

type byPointer = frame.ByPointer

func (f *Filter) codec() frame.Codec { return filterCodec(f, func(read *Filter) { *f = *read }) }

func (s *SyncFilter) codec() frame.Codec { return filterCodec(s.load(), s.replace) }

// filterCodec saves f, and passes a filter that it has loaded to keep.
func filterCodec(f *Filter, keep func(*Filter)) frame.Codec {
	return frame.Codec{Format: bloomlayout.Format, Encode: f.encode, Decode: func(in *frame.Reader) func() {
		read := decodeFilter(in)
		return func() { keep(read) }
	}}
}

func (f *Filter) encode(out *frame.Writer) {
	if f.isZero() {
		out.Fail(frame.ErrZero)
		return
	}
	shape := f.shape.Encode()
	out.Grow(len(shape) + 8*len(f.bits.Words()))
	out.Bytes(shape[:])
	var buf [128]uint64
	for words := range slices.Chunk(f.bits.Words(), len(buf)) {
		loadWords(buf[:len(words)], words) // other goroutines may be adding
		out.Uint64s(buf[:len(words)])
	}
}

func decodeFilter(in *frame.Reader) *Filter {
	var header [bloomlayout.ShapeBytes]byte
	in.Bytes(header[:])
	shape, err := bloomlayout.DecodeShape(header)
	if err != nil {
		in.Corruptf("%v", err)
	}
	return newFilter(shape, readArray(in, shape.Words(), in.Uint64s))
}

// readArray returns n elements that fill takes from in. It does not trust n: it
// reads the first 32nd of them before it makes room for all.
func readArray[E element](in *frame.Reader, n uint64, fill func([]E)) []E {
	var head []E
	if in.Expect(n, int(sizeOf[E]())) && n*sizeOf[E]() > 64<<10 {
		head = readArray(in, n/32, fill)
	}
	if in.Err() != nil {
		return nil
	}
	array, err := allocate[E](n)
	if err != nil {
		in.Fail(err)
		return nil
	}
	fill(array[copy(array, head):])
	return array
}

// readNew loads a new value from at most maxBytes of r.
func readNew[T any](codec func(*T) frame.Codec, r io.Reader, maxBytes int64) (*T, error) {
	value := new(T)
	if err := codec(value).ReadAtMost(r, maxBytes); err != nil {
		return nil, err
	}
	return value, nil
}

// Read is like [Filter.ReadFrom], but returns a new filter, and fails if the saved
// one is longer than maxBytes.
func Read(r io.Reader, maxBytes int64) (*Filter, error) { return readNew((*Filter).codec, r, maxBytes) }

// WriteTo saves the filter to w. It makes no second copy of the filter.
func (f *Filter) WriteTo(w io.Writer) (int64, error) { return f.codec().WriteTo(w) }

// ReadFrom replaces the contents of f with what [Filter.WriteTo] saved, and reads
// nothing past its end. After an error, such as [ErrCorrupt], f is as it was. If r is
// already at its end, the error also matches [io.EOF].
//
// It does not trust the size that the bytes state: it takes the filter's memory only
// after a 32nd of the bits have arrived.
func (f *Filter) ReadFrom(r io.Reader) (int64, error) { return f.codec().ReadFrom(r) }

// MarshalBinary returns the bytes that [Filter.WriteTo] writes.
func (f *Filter) MarshalBinary() ([]byte, error) { return f.codec().MarshalBinary() }

// UnmarshalBinary is like [Filter.ReadFrom], but data must hold nothing else.
func (f *Filter) UnmarshalBinary(data []byte) error { return f.codec().UnmarshalBinary(data) }

// MarshalJSON returns the bytes that [Filter.WriteTo] writes, as a base64 string. The
// zero Filter is {}.
func (f Filter) MarshalJSON() ([]byte, error) { return f.codec().MarshalJSON() }

// UnmarshalJSON reverses [Filter.MarshalJSON]. For null and {} it does nothing.
func (f *Filter) UnmarshalJSON(text []byte) error { return f.codec().UnmarshalJSON(text) }

// ReadSync is [Read] for a SyncFilter.
func ReadSync(r io.Reader, maxBytes int64) (*SyncFilter, error) {
	return readNew((*SyncFilter).codec, r, maxBytes)
}

// WriteTo saves the filter to w. Goroutines may go on using s.
func (s *SyncFilter) WriteTo(w io.Writer) (int64, error) { return s.codec().WriteTo(w) }

// ReadFrom replaces the contents of s with what [SyncFilter.WriteTo] saved, and reads
// nothing past its end. After an error, such as [ErrCorrupt], s is as it was.
// Goroutines may go on using s: it changes in one step, and keys added before that step
// are dropped.
func (s *SyncFilter) ReadFrom(r io.Reader) (int64, error) { return s.codec().ReadFrom(r) }

// MarshalBinary returns the bytes that [SyncFilter.WriteTo] writes.
func (s *SyncFilter) MarshalBinary() ([]byte, error) { return s.codec().MarshalBinary() }

// UnmarshalBinary is like [SyncFilter.ReadFrom], but data must hold nothing else.
func (s *SyncFilter) UnmarshalBinary(data []byte) error { return s.codec().UnmarshalBinary(data) }

// MarshalJSON returns the bytes that [SyncFilter.WriteTo] writes, as a base64 string.
func (s *SyncFilter) MarshalJSON() ([]byte, error) { return s.codec().MarshalJSON() }

// UnmarshalJSON reverses [SyncFilter.MarshalJSON]. For null and {} it does nothing.
func (s *SyncFilter) UnmarshalJSON(text []byte) error { return s.codec().UnmarshalJSON(text) }
