package bloom

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/sysalgo/sysalgo/internal/bloomlayout"
	"github.com/sysalgo/sysalgo/internal/frame"
)

// MarshalJSON returns what [Filter.WriteTo] writes, as a base64 string. The zero
// Filter is {}.
func (f Filter) MarshalJSON() ([]byte, error) { return marshalJSON(&f) }

// UnmarshalJSON reverses [Filter.MarshalJSON]. After an error, or for {} or null,
// f is as it was.
func (f *Filter) UnmarshalJSON(data []byte) error {
	return unmarshalJSON(data, bloomlayout.Format, decode, func(g *Filter) { *f = *g })
}

// MarshalJSON is like [Filter.MarshalJSON].
func (s *SyncFilter) MarshalJSON() ([]byte, error) { return marshalJSON(s) }

// UnmarshalJSON is like [Filter.UnmarshalJSON]. The filter may be in use.
func (s *SyncFilter) UnmarshalJSON(data []byte) error {
	return unmarshalJSON(data, bloomlayout.Format, decode, s.filter.Store)
}

// MarshalJSON is like [Filter.MarshalJSON].
func (g *Growing) MarshalJSON() ([]byte, error) { return marshalJSON(g) }

// UnmarshalJSON is like [Filter.UnmarshalJSON]. The filter must not be in use.
func (g *Growing) UnmarshalJSON(data []byte) error {
	return unmarshalJSON(data, growingFormat, decodeGrowing, func(read *Growing) { g.state.Store(read.load()) })
}

// MarshalJSON is like [Filter.MarshalJSON].
func (w *Window) MarshalJSON() ([]byte, error) { return marshalJSON(w) }

// UnmarshalJSON is like [Filter.UnmarshalJSON]. The filter must not be in use.
func (w *Window) UnmarshalJSON(data []byte) error {
	return unmarshalJSON(data, windowFormat, decodeWindow, func(read *Window) { w.state.Store(read.load()) })
}

func marshalJSON(filter io.WriterTo) ([]byte, error) {
	var saved bytes.Buffer
	switch _, err := filter.WriteTo(&saved); {
	case errors.Is(err, errZero):
		return []byte("{}"), nil
	case err != nil:
		return nil, err
	}
	return json.Marshal(saved.Bytes())
}

func unmarshalJSON[T any](data []byte, format frame.Format, decode func(*frame.Reader) (T, error), keep func(T)) error {
	if fields := map[string]json.RawMessage{}; json.Unmarshal(data, &fields) == nil && len(fields) == 0 {
		return nil
	}
	var saved []byte
	if err := json.Unmarshal(data, &saved); err != nil {
		return fmt.Errorf("bloom: %w: %w", ErrCorrupt, err)
	}
	return unmarshal(saved, format, decode, keep)
}
