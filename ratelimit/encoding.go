package ratelimit

import (
	"fmt"
	"io"
	"math"
	"time"

	"github.com/sysalgo/sysalgo/internal/frame"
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
	k.ledger.Load().write(f, t.Sub(k.start))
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
	l, err := k.ledger.Load().read(f, max(0, t.Sub(saved)), t.Sub(k.start), true)
	if err == nil {
		k.replace(l)
	}
	return math.MaxInt64 - src.N, err
}

func (k *Keyed) replace(l *ledger) { l.keptOut.Add(k.ledger.Swap(l).keptOut.Load()) }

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
	q.used.ledger.Load().write(f, 0)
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
	l, err := q.used.ledger.Load().read(f, 0, 0, time.Now().Before(end))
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

// write saves the debts as of now.
func (l *ledger) write(f *frame.Writer, now time.Duration) {
	f.Uint64s(l.seed[:])
	f.Uvarint(uint64(len(l.plan.limits)))
	for _, limit := range l.plan.limits {
		f.Uvarint(uint64(limit.Count))
		f.Uvarint(uint64(limit.Per))
		f.Uvarint(uint64(limit.Burst))
	}
	// A saved entry is one whose clock was at 0 when it was saved.
	c := newChange(l.plan, l.plan)
	var copied, saved []uint64
	for i := range l.shards {
		s := &l.shards[i]
		s.mu.Lock()
		copied = append(copied[:0], s.words...)
		s.mu.Unlock()

		saved = saved[:0]
		for e := range entries(copied, l.plan.width) {
			saved = c.carry(saved, e, now, 0)
		}
		if len(saved) > 0 {
			f.Uvarint(uint64(len(saved) / l.plan.width))
			f.Uint64s(saved)
		}
	}
	f.Uvarint(0)
}

// read returns a ledger with the limits and size of l and the saved keys, whose
// buckets have refilled for the time elapsed. Unless keep is set, it only checks
// the keys. It reads f to its end.
func (l *ledger) read(f *frame.Reader, elapsed, now time.Duration, keep bool) (*ledger, error) {
	var s seed
	f.Uint64s(s[:])
	saved, err := readPlan(f, len(l.plan.limits))
	if err != nil {
		return nil, err
	}
	// The keys come in the order of their hashes, which would crowd one end of
	// a growing table. So each table is built at its final size.
	var shards [shardCount][]uint64
	var keys int64
	c, e := newChange(saved, l.plan), make(entry, saved.width)
	for count := f.Uvarint(); count > 0; count = f.Uvarint() {
		for ; count > 0 && f.Err() == nil; count-- {
			if f.Uint64s(e); e.id() == 0 {
				f.Corruptf("a key's hash is 0")
			} else if keep && f.Err() == nil {
				words := &shards[e.id()%shardCount]
				before := len(*words)
				if *words = c.carry(*words, e, elapsed, now); len(*words) > before {
					keys++
				}
			}
			if keys > l.maxKeys {
				return nil, fmt.Errorf("ratelimit: more than maxKeys %d of the saved keys are in debt", l.maxKeys)
			}
		}
	}
	loaded := newLedger(s, l.maxKeys, l.plan)
	for i, words := range shards {
		loaded.shards[i].advance(now)
		if !loaded.rebuild(i, l.plan, words) {
			f.Corruptf("a key is saved twice")
		}
		shards[i] = nil
	}
	return loaded, f.Finish()
}

func readPlan(f *frame.Reader, want int) (*plan, error) {
	if got := f.Uvarint(); f.Err() == nil && got != uint64(want) {
		return nil, fmt.Errorf("ratelimit: the saved number of limits is %d, and this limiter has %d", got, want)
	}
	limits := make([]Limit, want)
	for i := range limits {
		limits[i] = Limit{Count: int64(f.Uvarint()), Per: time.Duration(f.Uvarint()), Burst: int64(f.Uvarint())}
	}
	p, err := newPlan(limits)
	if err != nil {
		f.Corruptf("a saved limit is not valid: %v", err)
	}
	return p, f.Err()
}
