package storetest

import (
	"fmt"
	"time"

	"github.com/sysalgo/sysalgo/shortener"
)

func at(t time.Time) time.Time { return time.UnixMilli(t.UnixMilli()).UTC() }

// record returns a live record whose URL shows its revision.
func record(code string, rev uint64) shortener.Record {
	now := at(time.Now())
	return shortener.Record{
		Link: shortener.Link{
			Code:    code,
			URL:     fmt.Sprintf("https://example.com/%s/%d", code, rev),
			Created: now,
			Expires: now.Add(24 * time.Hour),
		},
		Revision:  rev,
		KeepUntil: now.Add(48 * time.Hour),
	}
}

// create requires that each record is created. It uses several writers for a
// long list, because that is quicker on a durable store.
func (t tester) create(s shortener.Store, records ...shortener.Record) {
	t.Helper()
	writers := min(16, 1+len(records)/8)
	for _, err := range together(writers, func(writer int) error {
		for i := writer; i < len(records); i += writers {
			if err := s.Create(t.ctx, records[i]); err != nil {
				return fmt.Errorf("%w, for %q", err, records[i].Code)
			}
		}
		return nil
	}) {
		t.expect("Create", err, nil)
	}
}

// swap requires that Swap returns want, which may be nil.
func (t tester) swap(s shortener.Store, rev uint64, r shortener.Record, want error) {
	t.Helper()
	t.expect(fmt.Sprintf("Swap(%#x, %q)", rev, r.Code), s.Swap(t.ctx, rev, r), want)
}

// same requires that a call returned the record exactly.
func (t tester) same(call string, got, want shortener.Record) {
	if got != want {
		t.Helper()
		t.Fatalf("%s returned\n\t%s, want\n\t%s", call, show(got), show(want))
	}
}

// holds requires that Get returns each record.
func (t tester) holds(s shortener.Store, records ...shortener.Record) {
	t.Helper()
	for _, want := range records {
		got, err := s.Get(t.ctx, want.Code)
		t.expect(fmt.Sprintf("Get(%q)", want.Code), err, nil)
		t.same("Get", got, want)
	}
}

// lacks requires that Get finds none of the codes.
func (t tester) lacks(s shortener.Store, codes ...string) {
	t.Helper()
	for _, code := range codes {
		_, err := s.Get(t.ctx, code)
		t.expect(fmt.Sprintf("Get(%q)", code), err, shortener.ErrNotFound)
	}
}

// yields requires that All yields these records and no others. If body is not
// nil, it is called from the loop, once for each record.
func (t tester) yields(s shortener.Store, records []shortener.Record, body func(shortener.Record)) {
	t.Helper()
	want, seen := map[string]shortener.Record{}, map[string]bool{}
	for _, r := range records {
		want[r.Code] = r
	}
	for r, err := range s.All(t.ctx) {
		t.expect("All", err, nil)
		if seen[r.Code] {
			continue
		}
		seen[r.Code] = true
		t.same("All", r, want[r.Code])
		if body != nil {
			body(r)
		}
	}
	if len(seen) != len(want) {
		t.Fatalf("All yielded %d of the %d records", len(seen), len(want))
	}
}

// show prints times with their zones, and cuts a long URL.
func show(r shortener.Record) string {
	return fmt.Sprintf("{%q %.60q (%d bytes) created %#v expires %#v revision %#x shared %t revoked %t keep until %#v owner %q edited %#v origin %#x}",
		r.Code, r.URL, len(r.URL), r.Created, r.Expires, r.Revision, r.Shared, r.Revoked, r.KeepUntil, r.Owner, r.Edited, r.Origin)
}
