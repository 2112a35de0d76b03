package ratelimit

import (
	"fmt"
	"io"
	"math"
	"time"

	"github.com/sysalgo/sysalgo/internal/frame"
	"github.com/sysalgo/sysalgo/ratelimit/internal/keytable"
)

var (
	keyedFormat = frame.Format{Name: "ratelimit", Magic: "SARK", Version: 1}
	quotaFormat = frame.Format{Name: "ratelimit", Magic: "SARQ", Version: 1}
)

// ErrCorrupt means that saved bytes are damaged, cut short or of another kind.
var ErrCorrupt = frame.ErrCorrupt

// WriteTo saves what each key has used. Other calls go on meanwhile: it holds
// up a 64th of the keys at a time, only while it copies them, and never while it
// writes. So it saves every call that ended before it began, and perhaps some
// later ones. Only SetLimits, ReadFrom and another WriteTo wait for it.
//
// The bytes hold no key's text, but they do hold the secret seed of the hashes.
func (k *Keyed) WriteTo(w io.Writer) (int64, error) {
	if k.isZero() {
		return 0, errZero
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	f, t := keyedFormat.NewWriter(w), time.Now()
	f.Uvarint(uint64(t.UnixNano()))
	k.table.Load().Encode(f, k.table.Load().Clock(t))
	return f.Finish()
}

// ReadFrom replaces all that k knows of its keys with what [Keyed.WriteTo]
// saved, and reads nothing past that. The buckets have refilled for the time in
// between, by the wall clock, or not at all if that has gone back.
//
// k keeps its own limits, as if by [Keyed.SetLimits]. It is an error if their
// number differs from that of the saved ones, if more than maxKeys keys are
// still in debt, or if the bytes are damaged ([ErrCorrupt]). An error leaves k
// as it was. It costs O(keys).
func (k *Keyed) ReadFrom(r io.Reader) (int64, error) {
	if k.isZero() {
		return 0, errZero
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	src := &io.LimitedReader{R: r, N: math.MaxInt64}
	f := keyedFormat.NewReader(src, math.MaxInt64)
	saved, t := time.Unix(0, int64(f.Uvarint())), time.Now()
	l, err := k.table.Load().Decode(f, max(0, t.Sub(saved)), k.table.Load().Clock(t), true)
	if err == nil {
		k.replace(l)
	}
	return math.MaxInt64 - src.N, err
}

func (k *Keyed) replace(t *keytable.Table) { t.KeptOut.Add(k.table.Swap(t).KeptOut.Load()) }

// WriteTo saves what each key has used in this period, as [Keyed.WriteTo] does.
func (q *Quota) WriteTo(w io.Writer) (int64, error) {
	if q.isZero() {
		return 0, errZero
	}
	q.used.mu.Lock()
	defer q.used.mu.Unlock()
	f := quotaFormat.NewWriter(w)
	f.Uvarint(uint64(q.period))
	f.Uvarint(uint64(q.check().UnixNano()))
	q.used.table.Load().Encode(f, 0)
	return f.Finish()
}

// ReadFrom replaces all that q knows of its keys with what [Quota.WriteTo]
// saved, and reads nothing past that. If the saved period has ended, no key has
// used anything. Otherwise what was used stays used, under the count of q, and
// until the end of a period in the zone of q that is no earlier.
//
// It is an error if the saved Period differs, if more than maxKeys keys have
// used tokens, or if the bytes are damaged ([ErrCorrupt]). An error leaves q as
// it was. It costs O(keys).
func (q *Quota) ReadFrom(r io.Reader) (int64, error) {
	if q.isZero() {
		return 0, errZero
	}
	q.used.mu.Lock()
	defer q.used.mu.Unlock()
	src := &io.LimitedReader{R: r, N: math.MaxInt64}
	err := q.read(quotaFormat.NewReader(src, math.MaxInt64))
	return math.MaxInt64 - src.N, err
}

func (q *Quota) read(f *frame.Reader) error {
	period, end := f.Uvarint(), time.Unix(0, int64(f.Uvarint()))
	if f.Err() == nil && period != uint64(q.period) {
		return fmt.Errorf("ratelimit: the saved quota's period is %v, and this one's is %v", Period(period), q.period)
	}
	l, err := q.used.table.Load().Decode(f, 0, 0, time.Now().Before(end))
	if err != nil {
		return err
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	q.checkAt.Store(0)
	q.used.replace(l)
	q.end = q.period.End(end.Add(-1).In(q.zone))
	return nil
}
