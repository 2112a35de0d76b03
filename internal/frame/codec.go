package frame

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"sync"
)

// A Codec saves and loads one value. The value's type supplies the two functions
// for its body, and passes each of its six saving methods on to the Codec.
type Codec struct {
	Format

	// Encode writes the body. To refuse, it calls [Writer.Fail].
	Encode func(*Writer)

	// Decode reads the body into new memory, and returns a function that puts
	// the result in the value's place. That function is called only if the whole
	// frame is sound, so a failure leaves the value as it was.
	Decode func(*Reader) (keep func())
}

// ErrZero is the cause that Encode gives for a value that cannot be used until
// a constructor has made it. Such a value holds no data, and is {} in JSON.
var ErrZero = errors.New("the zero value has no settings")

// To make a Reader or a Writer, with its buffer, would cost more than a small frame does.
// Each holds a copy of its Format's text: if it pointed into a Codec, the compiler
// would move that Codec's functions to the heap at every call.
var (
	readers = sync.Pool{New: func() any { return new(Reader) }}
	writers = sync.Pool{New: func() any { return new(Writer) }}
)

// WriteTo writes the value to w as one frame, and returns the bytes written.
func (c Codec) WriteTo(w io.Writer) (int64, error) {
	out := writers.Get().(*Writer)
	defer writers.Put(out)
	out.start(c.Format, w)
	c.Encode(out)
	return out.Finish()
}

// ReadFrom loads the value from one frame of r, and returns the bytes read.
func (c Codec) ReadFrom(r io.Reader) (int64, error) { return c.load(r, math.MaxInt64) }

// ReadAtMost is like ReadFrom, but fails if the frame is longer than maxBytes.
func (c Codec) ReadAtMost(r io.Reader, maxBytes int64) error {
	_, err := c.load(r, maxBytes)
	return err
}

func (c Codec) load(r io.Reader, maxBytes int64) (int64, error) {
	in := readers.Get().(*Reader)
	defer readers.Put(in)
	in.start(c.Format, r, maxBytes)
	if keep := c.Decode(in); in.Finish() == nil {
		keep()
	}
	return in.read, in.err
}

// MarshalBinary returns the bytes that WriteTo writes.
func (c Codec) MarshalBinary() ([]byte, error) { return c.Marshal(c.Encode) }

// UnmarshalBinary loads the value from data, which must be exactly one frame.
func (c Codec) UnmarshalBinary(data []byte) error {
	var keep func()
	if err := c.Unmarshal(data, func(in *Reader) { keep = c.Decode(in) }); err != nil {
		return err
	}
	keep()
	return nil
}

// MarshalJSON returns the bytes that WriteTo writes, as a string in base64.
func (c Codec) MarshalJSON() ([]byte, error) {
	text := bytes.NewBufferString(`"`)
	encoder := base64.NewEncoder(base64.StdEncoding, text)
	if _, err := c.WriteTo(encoder); errors.Is(err, ErrZero) {
		return []byte("{}"), nil
	} else if err != nil {
		return nil, err
	}
	_ = encoder.Close() // a Buffer never fails
	return append(text.Bytes(), '"'), nil
}

// UnmarshalJSON reverses MarshalJSON. For null and for {} it does nothing.
func (c Codec) UnmarshalJSON(text []byte) error {
	if holdsNothing(text) {
		return nil
	}
	var data []byte
	if err := json.Unmarshal(text, &data); err != nil {
		return fmt.Errorf("%s: %w: the JSON is not a string in base64: %w", c.Name, ErrCorrupt, err)
	}
	return c.UnmarshalBinary(data)
}

// holdsNothing reports whether text is the JSON null or {}.
func holdsNothing(text []byte) bool {
	var fields map[string]json.RawMessage
	return !bytes.HasPrefix(text, []byte(`"`)) && json.Unmarshal(text, &fields) == nil && len(fields) == 0
}
