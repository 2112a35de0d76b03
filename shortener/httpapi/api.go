package httpapi

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"strings"

	"github.com/sysalgo/sysalgo/shortener"
)

// API returns the handler for these routes:
//
//	POST   /api/links                {"url", "alias", "ttl"}; 201 and the link
//	GET    /api/links?after=&limit=  200 and {"links", "next"}
//	GET    /api/links/{code}         200 and the link
//	PATCH  /api/links/{code}         {"url", "ttl"}; 200 and the link
//	DELETE /api/links/{code}         204
//
// A POST needs only "url", and a PATCH changes only what it names. "ttl" is a
// number of seconds or a duration such as "36h". A link is {"code", "short_url",
// "url", "created", "expires"}, with times in RFC 3339.
//
// A list has the caller's links, newest first: 100, or up to 1,000 by "limit".
// Those that have ended are among them, and a revoked one has "revoked": true.
// If there are more, give "next" as the "after" of another request.
//
// A failure is application/problem+json (RFC 9457), with the status that
// [Status] gives, 413 for a body above 50 KiB, or 408 for one that outlasts the
// server's ReadTimeout.
func API(s *shortener.Shortener, c Config) http.Handler {
	return http.HandlerFunc(newService(s, c).api)
}

func (s *service) api(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Cache-Control", "no-store")
	err := s.route(w, r)
	if p, ok := errors.AsType[*problem](err); ok {
		writeProblem(w, p.status, p.detail)
	} else if err != nil {
		status, message := s.status(w, r, err)
		writeProblem(w, status, message)
	}
}

// route serves a request, or returns the error to answer it with.
func (s *service) route(w http.ResponseWriter, r *http.Request) error {
	if s.Owner == nil && !s.TrustCallers {
		return &problem{http.StatusForbidden, "the API is closed: its httpapi.Config needs Owner, to name each caller, " +
			"or TrustCallers, if a login stands in front of it"}
	}
	rest, ok := strings.CutPrefix(r.URL.Path, s.prefix+"api/links")
	if !ok {
		rest, ok = strings.CutPrefix(rest, "/api/links")
	}
	code, slash := strings.CutPrefix(rest, "/")
	reads := r.Method == http.MethodGet || r.Method == http.MethodHead
	switch {
	case !ok || rest != "" && !slash:
		return &problem{http.StatusNotFound, "the API is at /api/links"}
	case code == "" && reads:
		return s.list(w, r)
	case code == "" && r.Method == http.MethodPost:
		return s.create(w, r)
	case code == "":
		return refuseMethod(w, "GET, HEAD, POST")
	case reads:
		return s.show(w, r, code)
	case r.Method == http.MethodPatch:
		return s.update(w, r, code)
	case r.Method == http.MethodDelete:
		return s.revoke(w, r, code)
	}
	return refuseMethod(w, "GET, HEAD, PATCH, DELETE")
}

func refuseMethod(w http.ResponseWriter, allowed string) error {
	w.Header().Set("Allow", allowed)
	return &problem{http.StatusMethodNotAllowed, "use " + allowed}
}

func (s *service) create(w http.ResponseWriter, r *http.Request) error {
	request, err := readBody(w, r, parseRequest)
	if err != nil {
		return err
	}
	request.Client = s.Client(r)
	request.Owner, _ = s.caller(r)

	ctx := withTimeout(r.Context(), s.Timeout)
	defer ctx.stop()
	link, err := s.links.Shorten(ctx, request)
	if err != nil {
		return err
	}
	w.Header().Set("Location", s.links.ShortURL("api/links/"+link.Code))
	s.writeLink(w, http.StatusCreated, link)
	return nil
}

func (s *service) list(w http.ResponseWriter, r *http.Request) error {
	after, limit, err := parsePage(r.URL.Query())
	if err != nil {
		return err
	}
	owner, nameless := s.caller(r)
	if nameless {
		s.writePage(w, nil, "")
		return nil
	}
	ctx := withTimeout(r.Context(), s.Timeout)
	defer ctx.stop()
	page, next, err := s.links.List(ctx, owner, after, limit)
	if err != nil {
		return err
	}
	s.writePage(w, page, next)
	return nil
}

func (s *service) show(w http.ResponseWriter, r *http.Request, code string) error {
	ctx := withTimeout(r.Context(), s.Timeout)
	defer ctx.stop()
	link, err := s.links.ResolveFor(ctx, s.Client(r), code) // first, so that a guess is charged
	if err == nil || errors.Is(err, shortener.ErrGone) {
		err = cmp.Or(s.authorize(ctx, r, code), err)
	}
	if err != nil {
		return err
	}
	s.writeLink(w, http.StatusOK, link)
	return nil
}

func (s *service) update(w http.ResponseWriter, r *http.Request, code string) error {
	change, err := readBody(w, r, parseChange)
	if err != nil {
		return err
	}
	ctx := withTimeout(r.Context(), s.Timeout)
	defer ctx.stop()
	if err := s.authorize(ctx, r, code); err != nil {
		return err
	}
	link, err := s.links.Update(ctx, code, change)
	if err != nil {
		return err
	}
	s.writeLink(w, http.StatusOK, link)
	return nil
}

func (s *service) revoke(w http.ResponseWriter, r *http.Request, code string) error {
	ctx := withTimeout(r.Context(), s.Timeout)
	defer ctx.stop()
	if err := s.authorize(ctx, r, code); err != nil {
		return err
	}
	if err := s.links.Revoke(ctx, code); err != nil {
		return err
	}
	w.WriteHeader(http.StatusNoContent)
	return nil
}

// caller returns the owner that r speaks for. It is nameless if links have
// owners and r gives none: a login that fails that way must not open up every
// link that was made without one.
func (s *service) caller(r *http.Request) (owner string, nameless bool) {
	if s.Owner == nil {
		return "", false
	}
	owner = s.Owner(r)
	return owner, owner == ""
}

// authorize returns ErrNotFound unless the caller may see and change the link.
// A link's owner never changes, so the answer holds for the call that follows.
func (s *service) authorize(ctx context.Context, r *http.Request, code string) error {
	if s.Owner == nil {
		return nil
	}
	owner, nameless := s.caller(r)
	record, err := s.links.Inspect(ctx, code)
	if err == nil && (nameless || record.Owner != owner) {
		return shortener.ErrNotFound
	}
	return err
}
