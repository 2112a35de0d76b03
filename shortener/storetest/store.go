package storetest

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/sysalgo/sysalgo/shortener"
)

type storeEngine = Engine[shortener.Store]

var storeChecks = []check[shortener.Store]{
	{"RoundTrip", checkRoundTrip},
	{"DistinctCodes", checkDistinctCodes},
	{"Create", checkCreate},
	{"Swap", checkSwap},
	{"CreateRace", checkCreateRace},
	{"SwapRace", checkSwapRace},
	{"SecondClient", checkSecondClient},
	{"All", checkAll},
	{"Retention", checkRetention},
	{"Sweep", checkSweep},
	{"SweepRace", checkSweepRace},
	{"ListOwners", checkListOwners},
	{"ListPages", checkListPages},
	{"ListChanges", checkListChanges},
	{"ListRace", checkListRace},
	{"Context", checkContext},
	{"Reopen", checkReopen},
	{"Outage", checkOutage},
}

// The bounds of a record's times.
var first, last = time.UnixMilli(0).UTC(), time.Date(9999, 12, 31, 23, 59, 59, 999e6, time.UTC)

// extremes returns records at each bound of the contract.
func extremes() []shortener.Record {
	var printable strings.Builder
	for c := byte(' '); c <= '~'; c++ {
		printable.WriteByte(c)
	}
	var records []shortener.Record
	for i, change := range []func(*shortener.Record){
		func(r *shortener.Record) { r.Code = "x" },
		func(r *shortener.Record) { r.Code = ".Dot-and_more" },
		func(r *shortener.Record) { r.Code = strings.Repeat("Z", shortener.MaxCodeBytes) },
		func(r *shortener.Record) { r.URL = "u" },
		func(r *shortener.Record) { r.URL = printable.String() + `%00%2f\x00'; -- ` },
		func(r *shortener.Record) { r.URL = strings.Repeat(printable.String(), 100)[:shortener.MaxURLBytes] },
		func(r *shortener.Record) { r.Revision = 0 },
		func(r *shortener.Record) { r.Revision = 1<<53 + 1 },
		func(r *shortener.Record) { r.Revision = math.MaxUint64 - 1 },
		func(r *shortener.Record) { r.Shared = true },
		func(r *shortener.Record) { r.Revoked = true },
		func(r *shortener.Record) { r.Created, r.Expires = first, first.Add(time.Millisecond) },
		func(r *shortener.Record) { r.Created, r.Expires, r.KeepUntil = last, last, last },
		func(r *shortener.Record) { r.Owner = "a\x00b" },
		func(r *shortener.Record) { r.Edited, r.Origin = first.Add(time.Millisecond), 1<<53+1 },
		func(r *shortener.Record) { r.Edited = last },
		func(r *shortener.Record) { r.Owner, r.Created = "o", first },
		func(r *shortener.Record) { r.Owner, r.Created = "o", last },
		func(r *shortener.Record) {
			r.Code, r.URL = strings.Repeat("Y", shortener.MaxCodeBytes), strings.Repeat("u", shortener.MaxURLBytes)
			r.Owner, r.Edited, r.Origin = strings.Repeat("😀", shortener.MaxOwnerBytes/4), r.Created, math.MaxUint64-1
		},
	} {
		r := record(fmt.Sprint("edge", i), 1)
		change(&r)
		records = append(records, r)
	}
	return records
}

func checkRoundTrip(ctx context.Context, e storeEngine) error {
	records := extremes()
	if err := errors.Join(create(ctx, e.Client, records...), holds(ctx, e.Client, records...)); err != nil {
		return err
	}
	// Each record takes on the fields of the next, so Swap must set and clear them all.
	swapped := make([]shortener.Record, len(records))
	for i, old := range records {
		swapped[i] = records[(i+1)%len(records)]
		swapped[i].Code = old.Code
		if err := e.Client.Swap(ctx, old.Revision, swapped[i]); err != nil {
			return fmt.Errorf("Swap(%q): %w", old.Code, err)
		}
	}
	return errors.Join(holds(ctx, e.Client, swapped...), lists(ctx, e.Client, swapped, nil))
}

func checkDistinctCodes(ctx context.Context, e storeEngine) error {
	long := strings.Repeat("a", shortener.MaxCodeBytes-1)
	var records []shortener.Record
	for _, code := range []string{"abc", "ABC", "aBc", "ab", "a_c", "a-c", "a.c", "7", "007", "7e0", "counter", long + "1", long + "2"} {
		records = append(records, record(code, 1))
	}
	return errors.Join(
		create(ctx, e.Client, records...),
		holds(ctx, e.Client, records...),
		lacks(ctx, e.Client, "Abc", "a", "abcd", "_bc", "07", long),
	)
}

func checkCreate(ctx context.Context, e storeEngine) error {
	live, dead := record("live", 1), record("dead", 1)
	dead.Expires, dead.Revoked = dead.Created.Add(-time.Hour), true
	return errors.Join(
		lacks(ctx, e.Client, "live"),
		create(ctx, e.Client, live, dead),
		expect("Create of a taken code", e.Client.Create(ctx, record("live", 2)), shortener.ErrExists),
		expect("Create over an expired link", e.Client.Create(ctx, record("dead", 2)), shortener.ErrExists),
		holds(ctx, e.Client, live, dead),
	)
}

func checkSwap(ctx context.Context, e storeEngine) error {
	const rev = 1<<63 + 1<<40
	s, old, next := e.Client, record("code", rev), record("code", 2)
	if err := create(ctx, s, old); err != nil {
		return err
	}
	for _, wrong := range []uint64{0, rev + 1, rev ^ 1<<63, rev ^ 1<<40} {
		if err := expect(fmt.Sprintf("Swap of revision %#x for %#x", wrong, old.Revision), s.Swap(ctx, wrong, next), shortener.ErrConflict); err != nil {
			return err
		}
	}
	return errors.Join(
		holds(ctx, s, old),
		expect("Swap", s.Swap(ctx, rev, next), nil),
		expect("Swap of a stale revision", s.Swap(ctx, rev, record("code", 3)), shortener.ErrConflict),
		holds(ctx, s, next),
		expect("Swap of a missing record", s.Swap(ctx, 0, record("missing", 1)), shortener.ErrConflict),
		lacks(ctx, s, "missing"),
	)
}

func checkCreateRace(ctx context.Context, e storeEngine) error {
	return race(ctx, e, shortener.ErrExists, nil, func(s shortener.Store, r shortener.Record) error {
		return s.Create(ctx, r)
	})
}

func checkSwapRace(ctx context.Context, e storeEngine) error {
	prepare := func(code string) error { return create(ctx, e.Client, record(code, 1)) }
	return race(ctx, e, shortener.ErrConflict, prepare, func(s shortener.Store, r shortener.Record) error {
		return s.Swap(ctx, 1, r)
	})
}

// race has two clients write to one code at once. One write must be stored,
// and the rest must get the error lost.
func race(ctx context.Context, e storeEngine, lost error, prepare func(code string) error, write func(shortener.Store, shortener.Record) error) error {
	clients := [2]shortener.Store{e.Client, e.second()}
	for round := range 20 {
		code := fmt.Sprint("race", round)
		if prepare != nil {
			if err := prepare(code); err != nil {
				return err
			}
		}
		var entries, winners []shortener.Record
		for i := range uint64(8) {
			entries = append(entries, record(code, 2+i))
		}
		for i, err := range together(len(entries), func(i int) error { return write(clients[i%2], entries[i]) }) {
			if err == nil {
				winners = append(winners, entries[i])
			} else if err := expect("a losing write", err, lost); err != nil {
				return err
			}
		}
		if len(winners) != 1 {
			return fmt.Errorf("%d of %d racing writes to %q won, want 1", len(winners), len(entries), code)
		}
		if err := holds(ctx, e.Client, winners[0]); err != nil {
			return err
		}
	}
	return nil
}

func checkSecondClient(ctx context.Context, e storeEngine) error {
	a, b := e.Client, e.second()
	for round := range 10 {
		code := fmt.Sprint("seen", round)
		first, second := record(code, 1), record(code, 2)
		if err := errors.Join(
			lacks(ctx, b, code),
			create(ctx, a, first),
			holds(ctx, b, first),
			holds(ctx, a, first),
			expect("Swap by a second client", b.Swap(ctx, 1, second), nil),
			holds(ctx, a, second),
		); err != nil {
			return err
		}
	}
	return nil
}

func checkAll(ctx context.Context, e storeEngine) error {
	s := e.Client
	if l, ok := s.(shortener.Leaser); ok { // its counter is not a record
		if _, err := l.Lease(ctx, 1); err != nil {
			return fmt.Errorf("in Lease: %w", err)
		}
	}
	if err := lists(ctx, s, nil, nil); err != nil {
		return err
	}
	records := make([]shortener.Record, 1100) // more than a page, for most stores
	for i := range records {
		records[i] = record(fmt.Sprintf("%c%d", "aA_-0z"[i%6], i), 1)
	}
	if err := createMany(ctx, s, records); err != nil {
		return err
	}
	for range 20 { // a loop that is left must give back its connection or lock
		for _, err := range s.All(ctx) {
			if err != nil {
				return fmt.Errorf("in All: %w", err)
			}
			break
		}
	}
	n := 0
	return lists(ctx, s, records, func(r shortener.Record) error {
		if n++; n%100 != 1 {
			return nil
		}
		next := record(r.Code, 2)
		return errors.Join(expect("Swap", s.Swap(ctx, 1, next), nil), holds(ctx, s, next))
	})
}
