package bloom

import (
	"io"
	"slices"
	"time"

	"github.com/sysalgo/sysalgo/internal/frame"
)

// Version 2 differs from version 1 only in that the layers may differ in shape.
var windowFormat = frame.Format{Name: "bloom", Magic: "SABW", Version: 2}

// codec is for loading. Saving goes through [windowState.codec], because the
// version that is written depends on the layers.
func (w *Window) codec() frame.Codec { return frame.Codec{Format: windowFormat, Decode: w.decode} }

func (s *windowState) codec() frame.Codec {
	c := frame.Codec{Format: windowFormat, Encode: s.encode}
	if !s.layers.differ() {
		c.Version = 1
	}
	return c
}

func (ls layers) differ() bool {
	return slices.ContainsFunc(ls, func(l *layer) bool { return l.shape != ls[0].shape })
}

func (s *windowState) encode(out *frame.Writer) {
	now, saved := s.now(), time.Now().Round(0)
	// If the wall clock has stepped back, its correction must not pass for time.
	if steady := s.wallStart.Add(now); steady.After(saved) {
		saved = steady
	}
	kept := s.with(s.remembered(now)...)
	if len(kept.layers) == 0 && len(s.layers) > 0 {
		kept = s.with(s.layers[len(s.layers)-1]) // new layers take their shape from it
	}
	kept.encode(out)
	out.Uint64s([]uint64{uint64(s.span), uint64(saved.UnixNano())})
	for _, l := range kept.layers {
		out.Uint64s([]uint64{uint64(max(l.closes+s.span-now, 0))})
	}
}

func (w *Window) decode(in *frame.Reader) (keep func()) {
	read := decodeStack(in)
	times := make([]uint64, 2+len(read.layers))
	in.Uint64s(times)
	span, saved, lives := time.Duration(times[0]), time.Unix(0, int64(times[1])), times[2:]
	if err := checkSpan(span); err != nil {
		in.Corruptf("%v", err)
	}
	if in.Version() == 1 && read.layers.differ() {
		in.Corruptf("its layers differ in shape")
	}
	s := newWindowState(read, span)
	if saved.After(s.wallStart) {
		s.wallStart = saved
	}
	passed, longest := min(s.wallStart.Sub(saved), 2*span), uint64(span+span/quarters)
	for i, l := range read.layers {
		if lives[i] > longest {
			in.Corruptf("layer %d is held for longer than the one before", i)
		}
		l.closes, longest = time.Duration(lives[i])-span-passed, lives[i]
	}
	return func() { w.replace(s) }
}

// ReadWindow is [Read] for a Window. See [Window.ReadFrom].
func ReadWindow(r io.Reader, maxBytes int64) (*Window, error) {
	return readNew((*Window).codec, r, maxBytes)
}

// WriteTo saves the filter to dst, with the present time. Goroutines may go on using w.
func (w *Window) WriteTo(dst io.Writer) (int64, error) { return w.load().codec().WriteTo(dst) }

// ReadFrom replaces the contents of w with what [Window.WriteTo] saved, and reads
// nothing past its end. After an error, such as [ErrCorrupt], w is as it was.
// Goroutines may go on using w: it changes in one step, and keys added before that step
// are dropped.
//
// The keys age by the time since the save, on the wall clock. If that clock has gone
// back, they do not age.
func (w *Window) ReadFrom(r io.Reader) (int64, error) { return w.codec().ReadFrom(r) }

// MarshalBinary returns the bytes that [Window.WriteTo] writes.
func (w *Window) MarshalBinary() ([]byte, error) { return w.load().codec().MarshalBinary() }

// UnmarshalBinary is like [Window.ReadFrom], but data must hold nothing else.
func (w *Window) UnmarshalBinary(data []byte) error { return w.codec().UnmarshalBinary(data) }

// MarshalJSON returns the bytes that [Window.WriteTo] writes, as a base64 string.
func (w *Window) MarshalJSON() ([]byte, error) { return w.load().codec().MarshalJSON() }

// UnmarshalJSON reverses [Window.MarshalJSON]. For null and {} it does nothing.
func (w *Window) UnmarshalJSON(text []byte) error { return w.codec().UnmarshalJSON(text) }
