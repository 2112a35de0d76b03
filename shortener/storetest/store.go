package storetest

import (
	"cmp"
	"fmt"
	"math"
	"slices"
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
	{"IfRevision", checkIfRevision},
	{"SecondClient", checkSecondClient},
	{"All", checkAll},
	{"Retention", checkRetention},
	{"Sweep", checkSweep},
	{"SweepRace", checkSweepRace},
	{"ListOwners", checkListOwners},
	{"ListPages", checkListPages},
	{"ListChanges", checkListChanges},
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

func checkRoundTrip(t tester, e storeEngine) {
	s, records := e.Client, extremes()
	t.create(s, records...)
	t.holds(s, records...)
	// Each record takes on the fields of the next, so Swap must set and clear them all.
	swapped := make([]shortener.Record, len(records))
	for i, old := range records {
		swapped[i] = records[(i+1)%len(records)]
		swapped[i].Code = old.Code
		t.swap(s, old.Revision, swapped[i], nil)
	}
	t.holds(s, swapped...)
	t.yields(s, swapped, nil)
}

func checkDistinctCodes(t tester, e storeEngine) {
	long := strings.Repeat("a", shortener.MaxCodeBytes-1)
	var records []shortener.Record
	for _, code := range []string{"abc", "ABC", "aBc", "ab", "a_c", "a-c", "a.c", "7", "007", "7e0", "counter", long + "1", long + "2"} {
		records = append(records, record(code, 1))
	}
	t.create(e.Client, records...)
	t.holds(e.Client, records...)
	t.lacks(e.Client, "Abc", "a", "abcd", "_bc", "07", long)
}

func checkCreate(t tester, e storeEngine) {
	s, live, dead := e.Client, record("live", 1), record("dead", 1)
	dead.Expires, dead.Revoked = dead.Created.Add(-time.Hour), true
	t.lacks(s, "live")
	t.create(s, live, dead)
	t.expect("Create of a taken code", s.Create(t.ctx, record("live", 2)), shortener.ErrExists)
	t.expect("Create over an expired link", s.Create(t.ctx, record("dead", 2)), shortener.ErrExists)
	t.holds(s, live, dead)
}

func checkSwap(t tester, e storeEngine) {
	const rev = 1<<63 + 1<<40
	s, old, next := e.Client, record("code", rev), record("code", 2)
	t.create(s, old)
	for _, wrong := range []uint64{0, rev + 1, rev ^ 1<<63, rev ^ 1<<40} {
		t.swap(s, wrong, next, shortener.ErrConflict)
	}
	t.holds(s, old)
	t.swap(s, rev, next, nil)
	t.swap(s, rev, record("code", 3), shortener.ErrConflict)
	t.holds(s, next)
	t.swap(s, 0, record("missing", 1), shortener.ErrConflict)
	t.lacks(s, "missing")
}

// Each race is between this many writers on two clients, and is run this often.
const racers, rounds = 8, 20

// winner requires that exactly one of the racing calls succeeded, and that the
// rest got the error lost. It returns the index of that one.
func (t tester) winner(errs []error, lost error) int {
	t.Helper()
	winner := slices.Index(errs, nil)
	if winner < 0 {
		t.Fatalf("none of the racing writes won: %v", errs)
	}
	for i, err := range errs {
		if i != winner {
			t.expect("a write that raced the winner", err, lost)
		}
	}
	return winner
}

// entries returns a record for each racer. All have one code and one time.
func entries(code string) []shortener.Record {
	records := slices.Repeat([]shortener.Record{record(code, 0)}, racers)
	for i := range records {
		records[i].Revision, records[i].URL = uint64(2+i), fmt.Sprint(records[i].URL, i)
	}
	return records
}

// checkCreateRace has writers race for each code while they list. Only the winner
// may be stored and listed, and a loser must not remove the winner from the list.
func checkCreateRace(t tester, e storeEngine) {
	clients, owners := [2]shortener.Store{e.Client, e.second()}, []string{"a", "b", ""}
	var winners []shortener.Record
	for round := range rounds {
		records := entries(fmt.Sprint("race", round))
		errs := together(racers, func(i int) error {
			records[i].Owner = owners[i%3]
			created := clients[i%2].Create(t.ctx, records[i])
			_, err := clients[i%2].List(t.ctx, owners[i%3], shortener.Link{}, 3)
			return cmp.Or(err, created)
		})
		winners = append(winners, records[t.winner(errs, shortener.ErrExists)])
	}
	t.holds(e.Client, winners...)
	t.lists(e.Client, winners, 4, owners...)
}

func checkSwapRace(t tester, e storeEngine) {
	clients := [2]shortener.Store{e.Client, e.second()}
	for round := range rounds {
		records := entries(fmt.Sprint("race", round))
		t.create(e.Client, record(records[0].Code, 1))
		errs := together(racers, func(i int) error { return clients[i%2].Swap(t.ctx, 1, records[i]) })
		t.holds(e.Client, records[t.winner(errs, shortener.ErrConflict)])
	}
}

// checkIfRevision has two servers edit one revision of a link at once.
func checkIfRevision(t tester, e storeEngine) {
	var servers []*shortener.Shortener
	for _, s := range []shortener.Store{e.Client, e.second()} {
		server, err := shortener.New(s, shortener.Config{BaseURL: "https://sho.rt"})
		t.expect("New", err, nil)
		servers = append(servers, server)
	}
	seen, edits := record("code", 1), entries("code")
	t.create(e.Client, seen)
	errs := together(racers, func(i int) error {
		_, err := servers[i%2].Update(t.ctx, "code", shortener.Change{URL: edits[i].URL, IfRevision: seen.Revision})
		return err
	})
	want := edits[t.winner(errs, shortener.ErrConflict)].URL
	if link, err := servers[0].Resolve(t.ctx, "code"); link.URL != want {
		t.Fatalf("after the edits, Resolve returned %q, %v, want %q", link.URL, err, want)
	}
}

func checkSecondClient(t tester, e storeEngine) {
	a, b := e.Client, e.second()
	for round := range 10 {
		code := fmt.Sprint("seen", round)
		old, next := record(code, 1), record(code, 2)
		t.lacks(b, code)
		t.create(a, old)
		t.holds(b, old)
		t.holds(a, old)
		t.swap(b, 1, next, nil)
		t.holds(a, next)
	}
}

func checkAll(t tester, e storeEngine) {
	s := e.Client
	if l, ok := s.(shortener.Leaser); ok { // its counter is not a record
		t.lease(l, 1)
	}
	t.yields(s, nil, nil)
	records := make([]shortener.Record, 1100) // more than a page, for most stores
	for i := range records {
		records[i] = record(fmt.Sprintf("%c%d", "aA_-0z"[i%6], i), 1)
	}
	t.create(s, records...)
	for range 20 { // a loop that is left early must give back its connection or lock
		for _, err := range s.All(t.ctx) {
			t.expect("All", err, nil)
			break
		}
	}
	n := 0
	t.yields(s, records, func(r shortener.Record) {
		if n++; n%100 == 1 {
			next := record(r.Code, 2)
			t.swap(s, 1, next, nil)
			t.holds(s, next)
		}
	})
}
