package site

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"math/big"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/sysalgo/sysalgo/shortener"
)

const (
	codeChars  = 7
	maxYears   = 200 // a Duration holds 292
	lastMinute = 24*time.Hour - time.Minute
)

// A form is what a person sent, as it was typed.
type form struct {
	URL, Alias string
	Expires    string // the link's last day, or ""

	Nonce    string // is drawn for each form that makes a link
	Code     string // is the link to edit or remove
	Revision uint64 // is the state of the link that an edit started from
}

func readForm(values url.Values) form {
	revision, _ := strconv.ParseUint(values.Get("revision"), 10, 64) // only the page sends one
	return form{
		URL:      values.Get("url"),
		Alias:    strings.TrimSpace(values.Get("alias")),
		Expires:  strings.TrimSpace(values.Get("expires")),
		Nonce:    values.Get("nonce"),
		Code:     values.Get("code"),
		Revision: revision,
	}
}

func invalidf(format string, args ...any) error {
	return fmt.Errorf("%w: %s", shortener.ErrInvalid, fmt.Sprintf(format, args...))
}

// ttl returns the time until 23:59 UTC on the form's last day, or 0 if it has none.
func (f form) ttl() (time.Duration, error) {
	if f.Expires == "" {
		return 0, nil
	}
	day, err := time.Parse(time.DateOnly, f.Expires)
	ttl := time.Until(day.Add(lastMinute))
	switch {
	case err != nil:
		return 0, invalidf("the last day %.40q is not a date like 2030-12-31", f.Expires)
	case ttl <= 0:
		return 0, invalidf("the last day, %s, is already over in UTC", f.Expires)
	case day.After(time.Now().AddDate(maxYears, 0, 0)):
		return 0, invalidf("the last day, %s, is more than %d years away", f.Expires, maxYears)
	}
	return ttl, nil
}

// create makes the form's link, or finds it if the form was sent before. The
// code is a hash of the form, so that holds across servers and restarts. A post
// with no nonce is not from the page, and is a new request each time.
func (s *site) create(ctx context.Context, f form, client string) (code string, err error) {
	ttl, err := f.ttl()
	if err != nil {
		return "", err
	}
	request := shortener.Request{URL: f.URL, Alias: f.Alias, TTL: ttl, Client: client}
	if f.Nonce == "" {
		link, err := s.links.Shorten(ctx, request)
		return link.Code, err
	}
	digest := sha256.Sum256(fmt.Appendf(nil, "%q", []string{f.Nonce, f.URL, f.Alias, f.Expires}))
	if f.Alias == "" {
		digits := new(big.Int).SetBytes(digest[:]).Text(62)
		request.Alias = digits[len(digits)-codeChars:]
	}

	// Copies of one form take turns, and each looks first, so only one is charged to the rate limit.
	lock := &s.formLocks[digest[0]]
	lock.Lock()
	defer lock.Unlock()
	if made, err := s.isStored(ctx, f, request.Alias); made || err != nil {
		return request.Alias, err
	}
	link, err := s.links.Shorten(ctx, request)
	if errors.Is(err, shortener.ErrExists) {
		if made, err := s.isStored(ctx, f, request.Alias); made || err != nil { // by another server
			return request.Alias, err
		}
		if f.Alias == "" { // the code is another link's, by chance
			request.Alias = ""
			link, err = s.links.Shorten(ctx, request)
		}
	}
	return link.Code, err
}

// isStored reports whether the code holds the very link that the form asks for.
func (s *site) isStored(ctx context.Context, f form, code string) (bool, error) {
	held, err := s.links.Inspect(ctx, code)
	if errors.Is(err, shortener.ErrNotFound) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	sameDay := f.Expires == "" || f.Expires == held.Expires.Format(time.DateOnly)
	if stateOf(held) != live || !sameDay || held.URL != normalizeURL(ctx, f.URL) {
		return false, nil
	}
	return true, s.store.Swap(ctx, held.Revision, held) // only a write shows that it is durable
}

// normalizeURL returns a URL as a link would hold it, or "" if none could. It asks
// a Shortener of its own, so that the rules stay in one place.
func normalizeURL(ctx context.Context, typed string) string {
	scratch, err := shortener.New(shortener.NewMemoryStore(), shortener.Config{BaseURL: "http://scratch.invalid"})
	if err != nil {
		return ""
	}
	link, _ := scratch.Shorten(ctx, shortener.Request{URL: typed})
	return link.URL
}

// edit changes a link only if it is still as the form showed it, so that a page
// left open does not undo what has been saved since.
func (s *site) edit(ctx context.Context, f form) error {
	ttl, err := f.ttl()
	if err != nil {
		return err
	}
	target := cmp.Or(f.URL, " ") // a blank is refused, where "" would mean no change
	_, err = s.links.Update(ctx, f.Code, shortener.Change{URL: target, TTL: ttl, IfRevision: f.Revision})
	if errors.Is(err, shortener.ErrConflict) {
		if made, err := s.isStored(ctx, f, f.Code); made || err != nil { // the form was sent twice
			return err
		}
	}
	return err
}
