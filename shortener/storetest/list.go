package storetest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/sysalgo/sysalgo/shortener"
)

// checkListOwners uses owners that an engine might take for one another, for a
// pattern or for part of a command.
func checkListOwners(t tester, e storeEngine) {
	long := strings.Repeat("a", shortener.MaxOwnerBytes-1)
	records := extremes()
	for i, owner := range []string{
		"a", "A", "a ", "ab", "a:b", "a\x00", "\x00", "a\r\n", "é", "e\u0301", "7", "07", long + "1", long + "2",
		"*", "a*", "%", "_", ".*", "{a}", "}", "$ne", `{"$gt":""}`, `' OR ''='`, `\x61`, "null", "#counter",
	} {
		r := record(fmt.Sprint("by", i), 1)
		r.Owner = owner
		records = append(records, r)
	}
	t.create(e.Client, records...)
	t.lists(e.second(), records, 5, "b")
}

func checkListPages(t tester, e storeEngine) {
	s := e.Client
	start := at(time.Now()).Add(-time.Hour)
	records := make([]shortener.Record, 1200) // an owner has more than a page, for most stores
	for i := range records {
		r := record(fmt.Sprintf("%c%d", "aA_-0z."[i%7], i), 1)
		r.Created = start.Add(time.Duration(i*i%101) * time.Millisecond) // so that many are equal
		r.Revoked = i%5 == 0
		if i%11 == 0 {
			r.Expires = start
		}
		if i%9 != 0 {
			r.Owner = "many"
		}
		records[i] = r
	}
	t.create(s, records...)
	t.lists(s, records, 47)
	t.lists(s, records, 2000)
	for _, owner := range []string{"", "many"} {
		for _, after := range []shortener.Link{ // no record has these
			{Code: "B", Created: start.Add(25 * time.Millisecond)}, {Code: "B", Created: first}, {Code: "B", Created: last},
		} {
			for _, n := range []int{0, 1, 30} {
				t.page(s, records, owner, after, n)
			}
		}
	}
}

// checkListChanges requires that the lists follow every way in which a record
// can change or go, and no write that was refused.
func checkListChanges(t tester, e storeEngine) {
	s := e.Client
	var records []shortener.Record
	for i, change := range []func(*shortener.Record){
		func(r *shortener.Record) { r.URL, r.Edited, r.Origin = r.URL+"/new", r.Created, 1 },
		func(r *shortener.Record) { r.Revoked = true },
		func(r *shortener.Record) { r.Owner = "new" },
		func(r *shortener.Record) { r.Owner = "" },
		func(r *shortener.Record) { r.Created = r.Created.Add(-time.Hour) },
		func(r *shortener.Record) { r.Created = r.Created.Add(time.Hour) },
		func(r *shortener.Record) { r.KeepUntil = sweepTime().Add(-time.Hour) },
	} {
		for _, owner := range []string{"", "old"} {
			r := record(fmt.Sprint("c", i, owner), 1)
			r.Owner = owner
			next, refused := r, record(r.Code, 3)
			next.Revision, refused.Owner = 2, "refused"
			change(&next)
			t.create(s, r)
			t.swap(s, 1, next, nil)
			t.swap(s, 2, next, nil) // a record for itself
			t.swap(s, 1, refused, shortener.ErrConflict)
			t.expect("Create of a taken code", s.Create(t.ctx, refused), shortener.ErrExists)
			records = append(records, next)
		}
	}
	t.lists(s, records, 2, "refused")

	if sweeper, ok := s.(shortener.Sweeper); ok {
		_, err := sweeper.Sweep(t.ctx, sweepTime()) // drops the last two
		t.expect("Sweep", err, nil)
		reused := record(records[len(records)-1].Code, 1)
		reused.Owner = "new"
		t.create(s, reused)
		t.lists(s, append(records[:len(records)-2], reused), 2)
	}
}

// lists requires that the records are listed under their owners, n at a time,
// and that nothing else is listed under those owners or the others.
func (t tester) lists(s shortener.Store, records []shortener.Record, n int, others ...string) {
	t.Helper()
	owners := slices.Clone(others)
	for _, r := range records {
		owners = append(owners, r.Owner)
	}
	slices.Sort(owners)
	for _, owner := range slices.Compact(owners) {
		page := t.page(s, records, owner, shortener.Link{}, n)
		for len(page) == n {
			page = t.page(s, records, owner, page[n-1].Link, n)
		}
	}
}

// page calls List, and compares the answer with a scan of the records.
func (t tester) page(s shortener.Store, records []shortener.Record, owner string, after shortener.Link, n int) []shortener.Record {
	t.Helper()
	order := func(a, b shortener.Link) int {
		return cmp.Or(b.Created.Compare(a.Created), strings.Compare(b.Code, a.Code))
	}
	var want []*shortener.Record
	for i := range records {
		if r := &records[i]; r.Owner == owner && (after.Code == "" || order(after, r.Link) < 0) {
			want = append(want, r)
		}
	}
	slices.SortFunc(want, func(a, b *shortener.Record) int { return order(a.Link, b.Link) })
	want = want[:min(n, len(want))]

	call := fmt.Sprintf("List(%q, after %q, %d)", owner, after.Code, n)
	got, err := s.List(t.ctx, owner, after, n)
	t.expect(call, err, nil)
	for i := range min(len(got), len(want)) {
		t.same(call, got[i], *want[i])
	}
	if len(got) != len(want) {
		t.Fatalf("%s returned %d records, want %d", call, len(got), len(want))
	}
	return got
}
