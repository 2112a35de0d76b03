package storetest

import (
	"context"
	"errors"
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

func create(ctx context.Context, s shortener.Store, records ...shortener.Record) error {
	for _, r := range records {
		if err := s.Create(ctx, r); err != nil {
			return fmt.Errorf("Create(%q): %w", r.Code, err)
		}
	}
	return nil
}

// createMany is create with a few writers, which is quicker on a durable store.
func createMany(ctx context.Context, s shortener.Store, records []shortener.Record) error {
	const writers = 16
	return errors.Join(together(writers, func(i int) error {
		return create(ctx, s, records[i*len(records)/writers:(i+1)*len(records)/writers]...)
	})...)
}

// holds returns an error unless Get gives back each record exactly.
func holds(ctx context.Context, s shortener.Store, records ...shortener.Record) error {
	for _, want := range records {
		got, err := s.Get(ctx, want.Code)
		if err != nil {
			return fmt.Errorf("Get(%q): %w", want.Code, err)
		}
		if got != want {
			return fmt.Errorf("Get(%q) returned\n\t%s, want\n\t%s", want.Code, show(got), show(want))
		}
	}
	return nil
}

// lacks returns an error unless Get finds none of the codes.
func lacks(ctx context.Context, s shortener.Store, codes ...string) error {
	for _, code := range codes {
		if _, err := s.Get(ctx, code); !errors.Is(err, shortener.ErrNotFound) {
			return expect(fmt.Sprintf("Get(%q)", code), err, shortener.ErrNotFound)
		}
	}
	return nil
}

// lists returns an error unless All yields these records and no others. It
// calls each, unless that is nil, from the loop body.
func lists(ctx context.Context, s shortener.Store, records []shortener.Record, each func(shortener.Record) error) error {
	want := map[string]shortener.Record{}
	for _, r := range records {
		want[r.Code] = r
	}
	seen := map[string]bool{}
	for r, err := range s.All(ctx) {
		if err != nil {
			return fmt.Errorf("in All: %w", err)
		}
		if w, ok := want[r.Code]; !ok || r != w && !seen[r.Code] {
			return fmt.Errorf("in All: got\n\t%s, want\n\t%s", show(r), show(w))
		}
		if each != nil && !seen[r.Code] {
			if err := each(r); err != nil {
				return fmt.Errorf("in All: %w", err)
			}
		}
		seen[r.Code] = true
	}
	if len(seen) != len(want) {
		return fmt.Errorf("in All: got %d of the %d records", len(seen), len(want))
	}
	return nil
}

// show prints times with their zones, and cuts a long URL.
func show(r shortener.Record) string {
	return fmt.Sprintf("{%q %.60q (%d bytes) created %#v expires %#v revision %#x shared %t revoked %t keep until %#v owner %q edited %#v origin %#x}",
		r.Code, r.URL, len(r.URL), r.Created, r.Expires, r.Revision, r.Shared, r.Revoked, r.KeepUntil, r.Owner, r.Edited, r.Origin)
}
