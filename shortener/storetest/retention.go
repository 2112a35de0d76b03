package storetest

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/sysalgo/sysalgo/shortener"
)

// checkRetention is for engines that drop records unasked: they must go by
// KeepUntil, and by its latest value.
func checkRetention(ctx context.Context, e storeEngine) error {
	s := e.Client
	expired, retired := record("expired", 1), record("retired", 2)
	expired.Expires = expired.Created.Add(-time.Hour)
	retired.KeepUntil = time.Date(1990, 1, 1, 0, 0, 0, 0, time.UTC)
	if err := errors.Join(
		create(ctx, s, expired, record("retired", 1)),
		expect("Swap to a past KeepUntil", s.Swap(ctx, 1, retired), nil),
	); err != nil {
		return err
	}
	if err := holds(ctx, s, retired); err != nil && !errors.Is(err, shortener.ErrNotFound) {
		return err
	}

	// On a slow machine the record may rightly go before it is extended.
	for term := 200 * time.Millisecond; ; term *= 2 {
		brief := record(fmt.Sprint("brief", term.Milliseconds()), 1)
		brief.KeepUntil = brief.Created.Add(term)
		extended := record(brief.Code, 2)
		if err := create(ctx, s, brief); err != nil {
			return err
		}
		err := s.Swap(ctx, 1, extended)
		if errors.Is(err, shortener.ErrConflict) && !time.Now().Before(brief.KeepUntil) {
			continue
		}
		time.Sleep(time.Until(brief.KeepUntil) + 20*time.Millisecond)
		return errors.Join(expect("Swap", err, nil), holds(ctx, s, extended, expired))
	}
}

// sweepTime is ahead, so that no engine drops the records by itself, and
// before the KeepUntil that record gives.
func sweepTime() time.Time { return at(time.Now().Add(36 * time.Hour)) }

func checkSweep(ctx context.Context, e storeEngine) error {
	s := e.Client
	sweeper, ok := s.(shortener.Sweeper)
	if !ok {
		return errSkip
	}
	now := sweepTime()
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
	if err := errors.Join(
		createMany(ctx, s, due),
		create(ctx, s, kept[0], kept[1], kept[2], early),
		expect("Swap", s.Swap(ctx, 1, kept[3]), nil),
	); err != nil {
		return err
	}
	for _, want := range []int{len(due), 0} {
		n, err := sweeper.Sweep(ctx, now)
		if err != nil {
			return fmt.Errorf("in Sweep: %w", err)
		}
		if n != want {
			return fmt.Errorf("in Sweep: %d records were dropped, want %d", n, want)
		}
	}
	return errors.Join(lists(ctx, s, kept, nil), lacks(ctx, s, "due0"), create(ctx, s, record("due0", 2)))
}

// checkSweepRace extends records while they are swept. Either may win, but an
// extension that was acknowledged must stay.
func checkSweepRace(ctx context.Context, e storeEngine) error {
	sweeper, ok := e.Client.(shortener.Sweeper)
	if !ok {
		return errSkip
	}
	s, now := e.second(), sweepTime()
	for round := range 10 {
		due := make([]shortener.Record, 16)
		for i := range due {
			due[i] = record(fmt.Sprintf("race%d-%d", round, i), 1)
			due[i].KeepUntil = now
		}
		if err := createMany(ctx, s, due); err != nil {
			return err
		}
		extended := make([]shortener.Record, len(due))
		errs := together(len(due)+1, func(i int) error {
			if i == len(due) {
				_, err := sweeper.Sweep(ctx, now)
				return expect("Sweep", err, nil)
			}
			time.Sleep(time.Duration(i*round) * 20 * time.Microsecond) // to land all through the sweep
			extended[i] = record(due[i].Code, 2)
			return s.Swap(ctx, 1, extended[i])
		})
		for i, r := range extended {
			if errs[i] == nil {
				errs[i] = holds(ctx, s, r)
			} else if errors.Is(errs[i], shortener.ErrConflict) {
				errs[i] = lacks(ctx, s, r.Code)
			}
		}
		if err := errors.Join(errs...); err != nil {
			return fmt.Errorf("after a sweep raced an extension: %w", err)
		}
	}
	return nil
}
