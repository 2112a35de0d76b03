package bloom

import (
	"cmp"
	"io"
	"time"

	"github.com/sysalgo/sysalgo/internal/frame"
)

var windowFormat = frame.Format{Name: "bloom", Magic: "SABW", Version: 1}

// WriteTo is like [SyncFilter.WriteTo]. Adds go on meanwhile. It also saves the
// time, so that [ReadWindow] can tell how much has passed.
func (w *Window) WriteTo(dst io.Writer) (int64, error) {
	v := w.load()
	if len(v.layers) == 0 {
		return 0, errZero
	}
	now, saved := v.now(), time.Now().Round(0)
	// If the wall clock has stepped back, its correction must not pass for time.
	if steady := v.wallStart.Add(now); steady.After(saved) {
		saved = steady
	}
	kept := v.layers[:max(len(v.remembered(now)), 1)]

	out := windowFormat.NewWriter(dst)
	kept.encode(out, v.keys, v.rate)
	out.Uint64s([]uint64{uint64(v.span), uint64(saved.UnixNano())})
	for _, l := range kept {
		out.Uint64s([]uint64{uint64(max(l.closes+v.span-now, 0))})
	}
	return out.Finish()
}

// ReadWindow is [Read] for a Window. The time since it was saved counts, by the
// wall clock. If that clock has gone back, none has passed.
func ReadWindow(r io.Reader, maxBytes int64) (*Window, error) {
	return decodeWindow(windowFormat.NewReader(r, maxBytes))
}

func decodeWindow(in *frame.Reader) (*Window, error) {
	ls, n, p, err := decodeLayers(in)
	times := make([]uint64, 2+len(ls))
	in.Uint64s(times)
	span, saved, lives := time.Duration(times[0]), time.Unix(0, int64(times[1])), times[2:]
	if err := checkSpan(span); err != nil {
		in.Corruptf("%v", err)
	}
	now := time.Now()
	v := &view{stack: newStack(ls...), keys: n, rate: p, span: span, start: now, wallStart: now.Round(0)}
	if saved.After(now) {
		v.wallStart = saved
	}
	passed, longest := min(v.wallStart.Sub(saved), 2*span), uint64(span+span/quarters)
	for i, l := range ls {
		if lives[i] > longest || l.shape != ls[0].shape {
			in.Corruptf("layer %d does not follow from the one before", i)
		}
		l.closes, longest = time.Duration(lives[i])-span-passed, lives[i]
	}
	if err = cmp.Or(err, in.Finish()); err != nil {
		return nil, err
	}
	w := new(Window)
	w.state.Store(v)
	return w, nil
}
