package shortener

import (
	"cmp"
	"context"
	"errors"
	"time"
)

// A Change is an edit of a link. What it leaves zero is not changed.
type Change struct {
	// URL is where the link leads from now on. It is cleaned and checked as a
	// [Request]'s is.
	URL string
	// TTL is how long the link lives from now, rounded up to a millisecond.
	TTL time.Duration
	// IfRevision makes the edit conditional. Unless it is 0, the edit applies
	// only if the link still has this revision, as [Shortener.Inspect] or
	// [Shortener.List] gave it. Otherwise the error is [ErrConflict].
	IfRevision uint64
}

// Update edits a link, with one read and one write, and returns the edited link.
// Edits that race are applied one after the other. A new TTL brings back an
// expired link whose record is still kept. A shorter TTL does not free the code
// any sooner, so that copying in an old backup cannot undo the edit.
//
// It returns [ErrInvalid] for a URL or TTL that is refused, and for a shared
// link, because others rely on it. A revoked link is [ErrGone]. Update is not
// rate-limited, and does not check the owner: read that with [Shortener.Inspect].
func (s *Shortener) Update(ctx context.Context, code string, c Change) (Link, error) {
	if s.store == nil {
		return Link{}, errZeroShortener
	}
	var err error
	if c.URL != "" {
		c.URL, err = s.rules.checkURL(c.URL)
	}
	if err = cmp.Or(err, s.rules.checkTTL(c.TTL)); err != nil {
		return Link{}, invalid(err)
	}
	return s.change(ctx, code, func(held Record) (Record, error) {
		switch {
		case c.IfRevision != 0 && held.Revision != c.IfRevision:
			return held, ErrConflict
		case held.Revoked:
			return held, ErrGone
		case held.Shared:
			return held, invalid(errors.New("the link is shared by all who ask for its URL, so it cannot be edited; make another"))
		case c.URL == "" && c.TTL == 0:
			return held, nil
		}
		now := recordTime(time.Now())
		held.Origin = held.origin()
		held.Edited = later(now, held.Edited.Add(time.Millisecond)) // another server's clock may be ahead
		held.URL = cmp.Or(c.URL, held.URL)
		if c.TTL != 0 {
			held.expire(after(now, c.TTL), s.config.Retention)
		}
		return held, nil
	})
}

// Revoke withdraws a link for good, with one read and one write. Its record is
// kept as long as it would have been, so the code is not given out again. A
// shared link is withdrawn for everyone. Revoking twice is not an error; an
// unknown code is [ErrNotFound].
func (s *Shortener) Revoke(ctx context.Context, code string) error {
	return s.RevokeIf(ctx, code, 0)
}

// RevokeIf is [Shortener.Revoke] with the condition of [Change.IfRevision]. A
// link that is revoked already is not a conflict.
func (s *Shortener) RevokeIf(ctx context.Context, code string, revision uint64) error {
	_, err := s.change(ctx, code, func(held Record) (Record, error) {
		if revision != 0 && held.Revision != revision && !held.Revoked {
			return held, ErrConflict
		}
		held.Revoked = true
		return held, nil
	})
	return err
}

// change modifies the record with the code, and clears it from the cache.
func (s *Shortener) change(ctx context.Context, code string, next modifier) (Link, error) {
	if s.cache != nil {
		defer s.cache.forget(code) // even after an error: the write may have been applied
	}
	r, err := s.Inspect(ctx, code)
	if err == nil {
		r, err = modify(ctx, s.store, r, next)
	}
	return r.Link, err
}
