package storetest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/sysalgo/sysalgo/shortener"
)

// checkListOwners uses owners that an engine might take for one another, for a
// pattern or for part of a command.
func checkListOwners(ctx context.Context, e storeEngine) error {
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
	if err := createMany(ctx, e.Client, records); err != nil {
		return err
	}
	return pages(ctx, e.second(), records, 5, "b")
}

func checkListPages(ctx context.Context, e storeEngine) error {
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
	if err := createMany(ctx, s, records); err != nil {
		return err
	}
	errs := []error{pages(ctx, s, records, 47), pages(ctx, s, records, 2000)}
	for _, owner := range []string{"", "many"} {
		for _, after := range []shortener.Link{ // no record has these
			{Code: "B", Created: start.Add(25 * time.Millisecond)}, {Code: "B", Created: first}, {Code: "B", Created: last},
		} {
			for _, n := range []int{0, 1, 30} {
				_, err := page(ctx, s, records, owner, after, n)
				errs = append(errs, err)
			}
		}
	}
	return errors.Join(errs...)
}

// checkListChanges requires that the lists follow every way in which a record
// can change or go, and no write that was refused.
func checkListChanges(ctx context.Context, e storeEngine) error {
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
			if err := errors.Join(
				create(ctx, s, r),
				expect("Swap", s.Swap(ctx, 1, next), nil),
				expect("Swap of a record for itself", s.Swap(ctx, 2, next), nil),
				expect("Swap of a stale revision", s.Swap(ctx, 1, refused), shortener.ErrConflict),
				expect("Create of a taken code", s.Create(ctx, refused), shortener.ErrExists),
			); err != nil {
				return err
			}
			records = append(records, next)
		}
	}
	if err := pages(ctx, s, records, 2, "refused"); err != nil {
		return err
	}

	sweeper, ok := s.(shortener.Sweeper)
	if !ok {
		return nil
	}
	if _, err := sweeper.Sweep(ctx, sweepTime()); err != nil {
		return fmt.Errorf("in Sweep: %w", err)
	}
	reused := record(records[len(records)-1].Code, 1)
	reused.Owner = "new"
	records = append(records[:len(records)-2], reused)
	return errors.Join(create(ctx, s, reused), pages(ctx, s, records, 2))
}

// checkListRace has writers race for each code while they list. Only the winner
// may be listed, and a loser must not take the winner's entry with it.
func checkListRace(ctx context.Context, e storeEngine) error {
	clients, owners := [2]shortener.Store{e.Client, e.second()}, []string{"a", "b", ""}
	var winners []shortener.Record
	for round := range 10 {
		entries := slices.Repeat([]shortener.Record{record(fmt.Sprint("race", round), 1)}, 6)
		won := make([]bool, len(entries))
		if err := errors.Join(together(len(entries), func(i int) error {
			s, r := clients[i%2], &entries[i]
			r.Revision, r.Owner = uint64(i), owners[i%3]
			err := s.Create(ctx, *r)
			if won[i] = err == nil; !won[i] && !errors.Is(err, shortener.ErrExists) {
				return fmt.Errorf("Create(%q): %w", r.Code, err)
			}
			_, err = s.List(ctx, r.Owner, shortener.Link{}, 3)
			return expect("List", err, nil)
		})...); err != nil {
			return err
		}
		if i := slices.Index(won, true); i >= 0 {
			winners = append(winners, entries[i])
		}
	}
	return pages(ctx, e.Client, winners, 4, owners...)
}

// pages returns an error unless the records are listed, n at a time, under
// their owners, and nothing else is under those or the other owners.
func pages(ctx context.Context, s shortener.Store, records []shortener.Record, n int, others ...string) error {
	owners := slices.Clone(others)
	for _, r := range records {
		owners = append(owners, r.Owner)
	}
	slices.Sort(owners)
	for _, owner := range slices.Compact(owners) {
		for after := (shortener.Link{}); ; {
			got, err := page(ctx, s, records, owner, after, n)
			if err != nil {
				return err
			}
			if len(got) < n {
				break
			}
			after = got[n-1].Link
		}
	}
	return nil
}

// page calls List, and compares the answer with a scan of the records.
func page(ctx context.Context, s shortener.Store, records []shortener.Record, owner string, after shortener.Link, n int) ([]shortener.Record, error) {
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
	got, err := s.List(ctx, owner, after, n)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", call, err)
	}
	for i := range min(len(got), len(want)) {
		if got[i] != *want[i] {
			return nil, fmt.Errorf("%s returned at %d\n\t%s, want\n\t%s", call, i, show(got[i]), show(*want[i]))
		}
	}
	if len(got) != len(want) {
		return nil, fmt.Errorf("%s returned %d records, want %d", call, len(got), len(want))
	}
	return got, nil
}
