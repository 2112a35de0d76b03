package shortener

import (
	"fmt"
	"maps"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
)

func update(t *testing.T, s *Shortener, code string, c Change) Link {
	t.Helper()
	link, err := s.Update(t.Context(), code, c)
	require.NoError(t, err)
	return link
}

func inspect(t *testing.T, s *Shortener, code string) Record {
	t.Helper()
	r, err := s.Inspect(t.Context(), code)
	require.NoError(t, err)
	return r
}

func TestUpdate(t *testing.T) {
	for _, f := range []fault{none, loseReply, repeat} {
		synctest.Test(t, func(t *testing.T) {
			s := newShortener(t, firstTry(f), Config{CacheSize: 10, Retention: day})
			want := shorten(t, s, Request{URL: page, TTL: time.Second, Owner: "ann"})
			requireResolves(t, s, want, want, want)
			before := inspect(t, s, want.Code)
			require.Equal(t, want, update(t, s, want.Code, Change{}))
			require.Equal(t, before, inspect(t, s, want.Code))

			want.URL = page + "/%C3%A9"
			require.Equal(t, want, update(t, s, want.Code, Change{URL: " " + page + "/é"}))
			requireResolves(t, s, want)

			time.Sleep(time.Hour)
			want.URL = page
			require.Equal(t, want, update(t, s, want.Code, Change{URL: page}))
			require.ErrorIs(t, resolveErr(t, s, want.Code), ErrGone)
			want.Expires = time.Now().UTC().Add(time.Hour)
			require.Equal(t, want, update(t, s, want.Code, Change{TTL: time.Hour}))
			requireResolves(t, s, want)

			update(t, s, want.Code, Change{TTL: time.Second})
			r := inspect(t, s, want.Code)
			require.Equal(t, want.Expires.Add(day), r.KeepUntil, "a shorter life does not free the code sooner")
			require.Equal(t, "ann", r.Owner)
			require.Equal(t, uint64(0x3641c5f2274c5471), r.Origin, "from sha256sum")
		})
	}
}

func TestRefusedUpdateChangesNothing(t *testing.T) {
	store := NewMemoryStore()
	s := newShortener(t, store, Config{Strategy: MD5Codes(), BlockedHosts: []string{"evil.example"}, MaxTTL: time.Hour})
	shared := shorten(t, s, Request{URL: page})
	shorten(t, s, Request{URL: page, Alias: "mine"})
	require.NoError(t, s.Revoke(t.Context(), shorten(t, s, Request{URL: page, Alias: "revoked"}).Code))
	before := maps.Clone(store.records)
	for _, c := range []struct {
		code   string
		change Change
		want   error
		cause  string
	}{
		{"mine", Change{URL: "https://evil.example", TTL: 1}, ErrInvalid, "is blocked"},
		{"mine", Change{URL: "https://sho.rt/mine"}, ErrInvalid, "already under"},
		{"mine", Change{URL: "javascript:alert(1)"}, ErrInvalid, "not allowed"},
		{"mine", Change{URL: " "}, ErrInvalid, "is empty"},
		{"mine", Change{URL: page + "2", TTL: 2 * time.Hour}, ErrInvalid, "above the limit"},
		{"mine", Change{TTL: -1}, ErrInvalid, "negative"},
		{shared.Code, Change{TTL: time.Hour}, ErrInvalid, "shared"},
		{"revoked", Change{TTL: time.Hour}, ErrGone, ""},
		{"unknown", Change{TTL: time.Hour}, ErrNotFound, ""},
		{membersCode, Change{TTL: time.Hour}, ErrNotFound, ""},
	} {
		_, err := s.Update(t.Context(), c.code, c.change)
		require.ErrorIs(t, err, c.want, c.cause)
		require.ErrorContains(t, err, c.cause)
	}
	require.Equal(t, before, store.records)
}

func TestRacingEditsLeaveOneWhole(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newShortener(t, &faultyStore{MemoryStore: NewMemoryStore(), replyDelay: time.Millisecond}, Config{})
		code := shorten(t, s, Request{URL: page}).Code
		links, errs := make([]Link, 8), make([]error, 8)
		together(8, func(i int) {
			links[i], errs[i] = s.Update(t.Context(), code, Change{URL: fmt.Sprint(page, i), TTL: time.Duration(i+1) * day})
		})
		require.Equal(t, make([]error, 8), errs)
		require.Contains(t, links, inspect(t, s, code).Link)

		together(8, func(i int) {
			if i == 0 {
				errs[i] = s.Revoke(t.Context(), code)
			} else {
				_, errs[i] = s.Update(t.Context(), code, Change{TTL: day})
			}
		})
		require.NoError(t, errs[0])
		require.ErrorIs(t, resolveErr(t, s, code), ErrGone)
	})
}

func TestEditOutranksOneFromAFastClock(t *testing.T) {
	store := NewMemoryStore()
	s := newShortener(t, store, Config{})
	code := shorten(t, s, Request{URL: page}).Code
	update(t, s, code, Change{URL: page + "2"})
	ahead := store.records[code]
	ahead.Edited = ahead.Edited.Add(time.Hour)
	store.records[code] = ahead
	update(t, s, code, Change{URL: page + "1"})
	require.Positive(t, compareStates(store.records[code], ahead))
}

func TestIfRevision(t *testing.T) {
	for _, f := range []fault{none, loseReply, repeat} {
		ctx, s := t.Context(), newShortener(t, firstTry(f), Config{})
		code := shorten(t, s, Request{URL: page}).Code
		stale := inspect(t, s, code).Revision
		update(t, s, code, Change{IfRevision: stale}) // no edit, so the revision stays
		link := update(t, s, code, Change{URL: page + "1", IfRevision: stale})

		for _, c := range []Change{{URL: page + "2", IfRevision: stale}, {IfRevision: stale}} {
			_, err := s.Update(ctx, code, c)
			require.ErrorIs(t, err, ErrConflict)
		}
		require.ErrorIs(t, s.RevokeIf(ctx, code, stale), ErrConflict)
		requireResolves(t, s, link)

		revision := inspect(t, s, code).Revision
		for range 2 {
			require.NoError(t, s.RevokeIf(ctx, code, revision))
		}
		require.ErrorIs(t, resolveErr(t, s, code), ErrGone)
	}
}
