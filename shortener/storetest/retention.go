package storetest

import (
	"errors"
	"fmt"
	"time"

	"github.com/sysalgo/sysalgo/shortener"
)

// checkRetention is for engines that drop records unasked: they must go by
// KeepUntil, and by its latest value.
func checkRetention(t tester, e storeEngine) {
	s, expired, retired := e.Client, record("expired", 1), record("retired", 2)
	expired.Expires = expired.Created.Add(-time.Hour)
	retired.KeepUntil = time.Date(1990, 1, 1, 0, 0, 0, 0, time.UTC)
	t.create(s, expired, record("retired", 1))
	t.swap(s, 1, retired, nil)
	if got, err := s.Get(t.ctx, "retired"); !errors.Is(err, shortener.ErrNotFound) {
		t.expect("Get of a record past its KeepUntil", err, nil)
		t.same("Get", got, retired)
	}

	// On a slow machine the record may rightly go before it is extended.
	for term := 200 * time.Millisecond; ; term *= 2 {
		brief := record(fmt.Sprint("brief", term.Milliseconds()), 1)
		brief.KeepUntil = brief.Created.Add(term)
		extended := record(brief.Code, 2)
		t.create(s, brief)
		err := s.Swap(t.ctx, 1, extended)
		if errors.Is(err, shortener.ErrConflict) && !time.Now().Before(brief.KeepUntil) {
			continue
		}
		t.expect("Swap", err, nil)
		time.Sleep(time.Until(brief.KeepUntil) + 20*time.Millisecond)
		t.holds(s, extended, expired)
		return
	}
}

// sweepTime is in the future, so that no engine drops the records by itself, but
// before the KeepUntil that record sets.
func sweepTime() time.Time { return at(time.Now().Add(36 * time.Hour)) }

func checkSweep(t tester, e storeEngine) {
	s, now := e.Client, sweepTime()
	sweeper, ok := s.(shortener.Sweeper)
	t.needs("a Sweeper", ok)
	due := make([]shortener.Record, 1100)
	for i := range due {
		due[i] = record(fmt.Sprint("due", i), 1)
		due[i].KeepUntil = now.Add(-time.Duration(i) * time.Millisecond)
	}
	kept := []shortener.Record{record("barely", 1), record("expired", 1), record("revoked", 1), record("extended", 2)}
	kept[0].KeepUntil = now.Add(time.Millisecond)
	kept[2].Revoked = true
	early := record("extended", 1)
	early.KeepUntil = now
	t.create(s, due...)
	t.create(s, kept[0], kept[1], kept[2], early)
	t.swap(s, 1, kept[3], nil)
	for _, want := range []int{len(due), 0} {
		if n, err := sweeper.Sweep(t.ctx, now); n != want || err != nil {
			t.Fatalf("Sweep returned %d, %v, want %d", n, err, want)
		}
	}
	t.yields(s, kept, nil)
	t.lacks(s, "due0")
	t.create(s, record("due0", 2))
}

// checkSweepRace extends records while they are swept. Either may win, but an
// extension that was acknowledged must stay.
func checkSweepRace(t tester, e storeEngine) {
	sweeper, ok := e.Client.(shortener.Sweeper)
	t.needs("a Sweeper", ok)
	s, now := e.second(), sweepTime()
	for round := range 10 {
		due := make([]shortener.Record, 16)
		for i := range due {
			due[i] = record(fmt.Sprintf("race%d-%d", round, i), 1)
			due[i].KeepUntil = now
		}
		t.create(s, due...)
		extended := make([]shortener.Record, len(due))
		errs := together(len(due)+1, func(i int) error {
			if i == len(due) {
				_, err := sweeper.Sweep(t.ctx, now)
				return err
			}
			time.Sleep(time.Duration(i*round) * 20 * time.Microsecond) // to land all through the sweep
			extended[i] = record(due[i].Code, 2)
			return s.Swap(t.ctx, 1, extended[i])
		})
		t.expect("Sweep", errs[len(due)], nil)
		for i, r := range extended {
			if errs[i] == nil {
				t.holds(s, r)
			} else {
				t.expect("a Swap that lost to a Sweep", errs[i], shortener.ErrConflict)
				t.lacks(s, r.Code)
			}
		}
	}
}
