package shortener

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/sysalgo/sysalgo/ratelimit"
)

// maxAttempts bounds the codes tried for one link. With 1.8 billion links, a
// random code is taken one time in 2,000.
const maxAttempts = 2 * hashProbes

var errZeroShortener = errors.New("shortener: the zero Shortener is not usable; make one with New")

// A Shortener makes, resolves, edits, lists and revokes links. Make one with
// [New]. Goroutines may share it, and any number of them may share one store.
// It leaves no goroutine running, so there is nothing to close.
//
// Its errors are [ErrInvalid], [ErrNotFound], [ErrExists], [ErrGone],
// [ErrConflict] or a [*LimitError]. Any other means that the store or a limiter
// failed, and is meant for the operator's log.
type Shortener struct {
	store     Store
	config    Config
	rules     *rules
	generator generator
	cache     *cache // nil if there is none
}

// A Request asks for a link. Only URL is needed.
type Request struct {
	// URL is where the link leads. Space, invisible marks and a pair of angle
	// brackets around it are dropped, a host that is not ASCII becomes punycode,
	// and other spaces and bytes that are not ASCII are percent-encoded. Every
	// other byte is kept.
	URL string
	// Alias is a code of the caller's choice: up to [MaxCodeBytes] ASCII
	// letters, digits, '-' or '_'.
	Alias string
	// Client names who is asking, for Config.CreateLimiter. Requests that
	// leave it empty share one allowance.
	Client string
	// TTL is how long the link lives, rounded up to a millisecond. Zero means
	// Config.TTL.
	TTL time.Duration
	// Owner is the user whose link it will be, for [Shortener.List]: any text of up
	// to [MaxOwnerBytes]. A link with an owner is never shared with others, so it
	// gets a random code under [MD5Codes] and [HMACCodes].
	Owner string
}

// New returns a Shortener that keeps its links in store. It does not call the
// store.
func New(store Store, c Config) (*Shortener, error) {
	if store == nil {
		return nil, errors.New("shortener: the store is nil")
	}
	c, err := c.withDefaults()
	if err != nil {
		return nil, err
	}
	s := &Shortener{store: store, config: c}
	if s.rules, err = newRules(c); err != nil {
		return nil, err
	}
	if s.generator, err = c.Strategy.newGenerator(); err != nil {
		return nil, err
	}
	if c.CacheSize > 0 {
		s.cache = newCache(s.resolve, c.CacheSize, c.CacheTTL)
	}
	return s, nil
}

// ShortURL returns the base URL, a slash and the code.
func (s *Shortener) ShortURL(code string) string {
	if s.store == nil {
		panic(errZeroShortener)
	}
	return s.rules.baseURL + code
}

// Shorten makes a link, with one write to the store unless the code is taken.
// It returns [ErrInvalid] for a URL, alias, TTL or owner that is refused,
// [ErrExists] for an alias that is taken, and a [*LimitError] for a client over
// its limit. If the store fails, the link may or may not have been made.
func (s *Shortener) Shorten(ctx context.Context, r Request) (Link, error) {
	if s.store == nil {
		return Link{}, errZeroShortener
	}
	url, err := s.rules.checkURL(r.URL)
	if err = cmp.Or(err, s.rules.checkAlias(r.Alias), s.rules.checkTTL(r.TTL), checkOwner(r.Owner)); err != nil {
		return Link{}, invalid(err)
	}
	if err := charge(ctx, s.config.CreateLimiter, r.Client); err != nil {
		return Link{}, err
	}

	now, ttl := recordTime(time.Now()), cmp.Or(r.TTL, s.config.TTL)
	want := Record{Link: Link{Code: r.Alias, URL: url, Created: now}, Owner: r.Owner}
	want.expire(after(now, ttl), s.config.Retention)
	if r.Alias != "" {
		link, err := s.claim(ctx, want)
		if errors.Is(err, ErrExists) {
			err = fmt.Errorf("%w: %q", ErrExists, r.Alias)
		}
		return link, err
	}

	if ttl == s.config.TTL {
		ttl = 0
	}
	for attempt := range maxAttempts {
		want.Code, want.Shared = s.generator(ctx, url, ttl, attempt)
		if want.Shared && want.Owner != "" {
			want.Code, want.Shared = randomCode(), false
		}
		if s.rules.isReserved(want.Code) {
			continue
		}
		if link, err := s.claim(ctx, want); !errors.Is(err, ErrExists) {
			return link, err
		}
	}
	return Link{}, fmt.Errorf("shortener: %d codes in a row were taken or reserved", maxAttempts)
}

// claim creates want. If the code holds a live shared link to the same URL,
// it makes that one last as long instead. Otherwise it returns ErrExists.
func (s *Shortener) claim(ctx context.Context, want Record) (Link, error) {
	want.Revision = randomUint64()
	r, err := upsert(ctx, s.store, want, func(held Record) (Record, error) {
		if !want.Shared || !held.Shared || held.URL != want.URL || !held.liveAt(time.Now()) {
			return held, ErrExists
		}
		if held.Expires.Before(want.Expires) {
			held.Expires, held.KeepUntil = want.Expires, want.KeepUntil
		}
		return held, nil
	})
	return r.Link, err
}

// Resolve returns the link with the code, with one read from the store or
// none. It returns [ErrNotFound] for an unknown code and [ErrGone] for an
// expired or revoked one. It is not rate-limited.
func (s *Shortener) Resolve(ctx context.Context, code string) (Link, error) {
	if s.cache != nil && isCode(code) {
		return s.cache.get(ctx, code)
	}
	return s.resolve(ctx, code)
}

// ResolveFor is [Shortener.Resolve] on behalf of a client. It returns a
// [*LimitError] if the client is over Config.ResolveLimiter. Unknown codes are
// charged too, which slows guessing.
func (s *Shortener) ResolveFor(ctx context.Context, client, code string) (Link, error) {
	if err := charge(ctx, s.config.ResolveLimiter, client); err != nil {
		return Link{}, err
	}
	return s.Resolve(ctx, code)
}

// Inspect returns the record with the code, even if its link has expired or been
// revoked, or [ErrNotFound]. It takes one read, and never uses the cache.
func (s *Shortener) Inspect(ctx context.Context, code string) (Record, error) {
	if s.store == nil {
		return Record{}, errZeroShortener
	}
	if !isCode(code) {
		return Record{}, ErrNotFound
	}
	r, err := s.store.Get(ctx, code)
	switch {
	case err == nil:
		return r, nil
	case errors.Is(err, ErrNotFound):
		return Record{}, ErrNotFound
	}
	return Record{}, fmt.Errorf("shortener: reading %q: %w", code, err)
}

// Sweep drops the records that are past their retention, and returns how many
// it dropped. Call it about once a day, from any one server. It does nothing
// if the store is not a [Sweeper].
func (s *Shortener) Sweep(ctx context.Context) (int, error) {
	if s.store == nil {
		return 0, errZeroShortener
	}
	return sweep(ctx, s.store, time.Now())
}

// resolve is Resolve without the cache.
func (s *Shortener) resolve(ctx context.Context, code string) (Link, error) {
	r, err := s.Inspect(ctx, code)
	if err != nil {
		return Link{}, err
	}
	if !r.liveAt(time.Now()) {
		return Link{}, ErrGone
	}
	return r.Link, nil
}

func charge(ctx context.Context, l ratelimit.Limiter, client string) error {
	if l == nil {
		return nil
	}
	d, err := l.Take(ctx, client, 1)
	if err != nil {
		return fmt.Errorf("shortener: checking the rate limit: %w", err)
	}
	if !d.OK {
		return &LimitError{Decision: d}
	}
	return nil
}
