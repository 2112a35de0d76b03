package ratelimit

import (
	"fmt"
	"io"
	"time"

	"github.com/sysalgo/sysalgo/internal/frame"
	"github.com/sysalgo/sysalgo/ratelimit/internal/keytable"
)

type (
	byPointer = frame.ByPointer
	noJSON    = frame.NoJSON
)

var (
	keyedFormat = frame.Format{Name: "ratelimit", Magic: "SARK", Version: 2}
	quotaFormat = frame.Format{Name: "ratelimit", Magic: "SARQ", Version: 1}
)

// ErrCorrupt means that saved bytes are damaged, cut short or of another kind.
var ErrCorrupt = frame.ErrCorrupt

// WriteTo saves to w what each key has used and reserved. The bytes hold no key's text,
// but they do hold the secret seed of the hashes.
//
// Goroutines may go on using k: it locks a 64th of the keys at a time, and only to copy
// them. So it saves every call that ended before it began, and perhaps some later ones.
// Only SetLimits, and other calls that save or load, wait for it.
func (k *Keyed) WriteTo(w io.Writer) (int64, error) { return k.codec().WriteTo(w) }

// ReadFrom replaces the contents of k with what [Keyed.WriteTo] saved, and reads
// nothing past its end. After an error, such as [ErrCorrupt], k is as it was. It costs
// O(keys).
//
// k must come from [NewKeyed]. It keeps its own limits, as if by [Keyed.SetLimits], and
// its own maxKeys: if more keys than that are still in debt, it keeps those that take
// longest to refill. The buckets refill for the time since the save, on the wall clock,
// or not at all if that clock has gone back.
func (k *Keyed) ReadFrom(r io.Reader) (int64, error) { return k.codec().ReadFrom(r) }

// MarshalBinary returns the bytes that [Keyed.WriteTo] writes.
func (k *Keyed) MarshalBinary() ([]byte, error) { return k.codec().MarshalBinary() }

// UnmarshalBinary is like [Keyed.ReadFrom], but data must hold nothing else.
func (k *Keyed) UnmarshalBinary(data []byte) error { return k.codec().UnmarshalBinary(data) }

// MarshalJSON returns the bytes that [Keyed.WriteTo] writes, as a base64 string.
func (k *Keyed) MarshalJSON() ([]byte, error) { return k.codec().MarshalJSON() }

// UnmarshalJSON reverses [Keyed.MarshalJSON]. For null and {} it does nothing.
func (k *Keyed) UnmarshalJSON(text []byte) error { return k.codec().UnmarshalJSON(text) }

func (k *Keyed) codec() frame.Codec {
	if k.isZero() {
		return zeroCodec(keyedFormat)
	}
	return frame.Codec{Format: keyedFormat, Encode: k.encode, Decode: k.decode}
}

func (k *Keyed) encode(f *frame.Writer) {
	k.mu.Lock()
	defer k.mu.Unlock()
	t, now := k.table.Load(), time.Now()
	f.Uvarint(uint64(now.UnixNano()))
	t.Encode(f, t.Clock(now), true)
}

func (k *Keyed) decode(f *frame.Reader) (keep func()) {
	k.mu.Lock()
	defer k.mu.Unlock()
	saved := time.Unix(0, int64(f.Uvarint()))
	t, now := k.table.Load(), time.Now()
	loaded := t.Decode(f, max(0, now.Sub(saved)), t.Clock(now), f.Version() >= 2)
	return func() {
		k.mu.Lock()
		defer k.mu.Unlock()
		k.replace(loaded)
	}
}

// replace puts t in the place of the table. The caller holds k.mu.
func (k *Keyed) replace(t *keytable.Table) {
	t.Succeed(k.table.Load())
	k.table.Store(t)
}

// WriteTo saves to w what each key has used in this period. In all else it is like
// [Keyed.WriteTo].
func (q *Quota) WriteTo(w io.Writer) (int64, error) { return q.codec().WriteTo(w) }

// ReadFrom replaces the contents of q with what [Quota.WriteTo] saved, and reads
// nothing past its end. After an error, such as [ErrCorrupt], q is as it was. It costs
// O(keys).
//
// q must come from [NewQuota], with the Period that was saved. If the saved period has
// ended, every key starts afresh. Otherwise what was used counts against q's own count,
// until the present period ends in q's zone. If there are more than maxKeys keys, q
// keeps those that have used the most.
func (q *Quota) ReadFrom(r io.Reader) (int64, error) { return q.codec().ReadFrom(r) }

// MarshalBinary returns the bytes that [Quota.WriteTo] writes.
func (q *Quota) MarshalBinary() ([]byte, error) { return q.codec().MarshalBinary() }

// UnmarshalBinary is like [Quota.ReadFrom], but data must hold nothing else.
func (q *Quota) UnmarshalBinary(data []byte) error { return q.codec().UnmarshalBinary(data) }

// MarshalJSON returns the bytes that [Quota.WriteTo] writes, as a base64 string.
func (q *Quota) MarshalJSON() ([]byte, error) { return q.codec().MarshalJSON() }

// UnmarshalJSON reverses [Quota.MarshalJSON]. For null and {} it does nothing.
func (q *Quota) UnmarshalJSON(text []byte) error { return q.codec().UnmarshalJSON(text) }

func (q *Quota) codec() frame.Codec {
	if q.isZero() {
		return zeroCodec(quotaFormat)
	}
	return frame.Codec{Format: quotaFormat, Encode: q.encode, Decode: q.decode}
}

func (q *Quota) encode(f *frame.Writer) {
	q.used.mu.Lock()
	defer q.used.mu.Unlock()
	f.Uvarint(uint64(q.period))
	f.Uvarint(uint64(q.check().UnixNano()))
	q.used.table.Load().Encode(f, 0, false)
}

func (q *Quota) decode(f *frame.Reader) (keep func()) {
	period, end := f.Uvarint(), time.Unix(0, int64(f.Uvarint()))
	if period != uint64(q.period) {
		f.Fail(fmt.Errorf("the saved quota's period is %v, and this one's is %v", Period(period), q.period))
	}
	loaded := q.used.table.Load().Decode(f, 0, 0, false) // a Quota's limits never change
	return func() {
		q.used.mu.Lock()
		defer q.used.mu.Unlock()
		q.mu.Lock()
		defer q.mu.Unlock()
		q.used.replace(loaded)
		q.end = end
		q.followClock()
	}
}

// zeroCodec is the codec of a limiter that no constructor has made.
func zeroCodec(format frame.Format) frame.Codec {
	err := fmt.Errorf("%w; make the limiter with its New function", frame.ErrZero)
	return frame.Codec{
		Format: format,
		Encode: func(f *frame.Writer) { f.Fail(err) },
		Decode: func(f *frame.Reader) func() { f.Fail(err); return nil },
	}
}
