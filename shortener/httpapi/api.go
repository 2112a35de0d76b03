package httpapi

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/sysalgo/sysalgo/shortener"
)

// API returns the handler that manages links. It answers every call with 403
// unless c has Owner or TrustCallers. Its routes are:
//
//	POST   /api/links                {"url", "alias", "ttl"}; 201 and the link
//	GET    /api/links?after=&limit=  200 and {"links", "next"}
//	GET    /api/links/{code}         200 and the link
//	PATCH  /api/links/{code}         {"url", "ttl"}; 200 and the link
//	DELETE /api/links/{code}         204
//
// A POST needs only "url", and a PATCH changes only the fields that it gives.
// "ttl" is a number of seconds or a duration such as "36h". A link is {"code",
// "short_url", "url", "created", "expires"}, with times in RFC 3339.
//
// A list has the caller's links, newest first: 100, or up to 1,000 by "limit".
// It includes expired links, and revoked ones with "revoked": true. If there are
// more, send the value of "next" as "after" to get the next page.
//
// Each link is sent with an ETag. A PATCH or DELETE that sends it back in
// If-Match gets 412, and changes nothing, if the link has been edited since.
//
// An error is application/problem+json (RFC 9457). Its status is the one that
// [Status] gives, or 403 for a write that another site's page sent, 413 for a
// body above 50 KiB, or 408 for a body that outlasts the server's ReadTimeout.
func API(s *shortener.Shortener, c Config) http.Handler {
	return http.HandlerFunc(newService(s, c).api)
}

func (s *service) api(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Cache-Control", "no-store")
	if err := s.route(w, r); err != nil {
		p, ok := errors.AsType[*problem](err)
		if !ok {
			p = refuse(s.status(w, r, err))
		}
		writeJSON(w, p.Status, "application/problem+json", p)
	}
}

// route serves a request, or returns the error to answer it with.
func (s *service) route(w http.ResponseWriter, r *http.Request) error {
	if s.Owner == nil && !s.TrustCallers {
		return refuse(http.StatusForbidden, "the API is closed: its httpapi.Config needs Owner, to name each caller, "+
			"or TrustCallers, if a login stands in front of it")
	}
	if err := s.CrossOrigin.Check(r); err != nil {
		return refuse(http.StatusForbidden, "a page from another origin may not change links")
	}
	rest, ok := strings.CutPrefix(r.URL.Path, s.prefix+"api/links")
	if !ok {
		rest, ok = strings.CutPrefix(rest, "/api/links")
	}
	code, slash := strings.CutPrefix(rest, "/")
	if !ok || rest != "" && !slash {
		return refuse(http.StatusNotFound, "the API is at /api/links")
	}
	body, err := readBody(w, r) // first, so that a slow client does not use up the store's time
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(r.Context(), s.Timeout)
	defer cancel()
	switch reads := r.Method == http.MethodGet || r.Method == http.MethodHead; {
	case code == "" && reads:
		return s.list(ctx, w, r)
	case code == "" && r.Method == http.MethodPost:
		return s.create(ctx, w, r, body)
	case code == "":
		return refuseMethod(w, "GET, HEAD, POST")
	case reads:
		return s.show(ctx, w, r, code)
	case r.Method == http.MethodPatch:
		return s.update(ctx, w, r, code, body)
	case r.Method == http.MethodDelete:
		return s.revoke(ctx, w, r, code)
	}
	return refuseMethod(w, "GET, HEAD, PATCH, DELETE")
}

func refuseMethod(w http.ResponseWriter, allowed string) error {
	w.Header().Set("Allow", allowed)
	return refuse(http.StatusMethodNotAllowed, "use "+allowed)
}

func (s *service) create(ctx context.Context, w http.ResponseWriter, r *http.Request, body []byte) error {
	request, err := parseRequest(body)
	if err != nil {
		return err
	}
	request.Client = s.Client(r)
	request.Owner, _ = s.caller(r)
	link, err := s.links.Shorten(ctx, request)
	if err != nil {
		return err
	}
	w.Header().Set("Location", s.links.ShortURL("api/links/"+link.Code))
	s.writeLink(w, http.StatusCreated, link)
	return nil
}

func (s *service) list(ctx context.Context, w http.ResponseWriter, r *http.Request) error {
	after, limit, err := parsePage(r.URL.Query())
	if err != nil {
		return err
	}
	var records []shortener.Record
	page := pageJSON{Links: []linkJSON{}}
	if owner, anonymous := s.caller(r); !anonymous {
		if records, page.Next, err = s.links.List(ctx, owner, after, limit); err != nil {
			return err
		}
	}
	for _, record := range records {
		page.Links = append(page.Links, s.linkJSON(record.Link, record.Revoked))
	}
	writeJSON(w, http.StatusOK, "application/json", page)
	return nil
}

func (s *service) show(ctx context.Context, w http.ResponseWriter, r *http.Request, code string) error {
	// Resolve first, so that a guessed code counts against the client's limit.
	if _, err := s.links.ResolveFor(ctx, s.Client(r), code); err != nil && !errors.Is(err, shortener.ErrGone) {
		return err
	}
	record, err := s.find(ctx, r, code) // not from the cache, which could give a stale ETag
	if err != nil {
		return err
	}
	if record.Revoked || !time.Now().Before(record.Expires) {
		return shortener.ErrGone
	}
	s.writeLink(w, http.StatusOK, record.Link)
	return nil
}

func (s *service) update(ctx context.Context, w http.ResponseWriter, r *http.Request, code string, body []byte) error {
	change, err := parseChange(body)
	if err != nil {
		return err
	}
	if change.IfRevision, err = s.checkWrite(ctx, r, code); err != nil {
		return err
	}
	link, err := s.links.Update(ctx, code, change)
	if err != nil {
		return err
	}
	s.writeLink(w, http.StatusOK, link)
	return nil
}

func (s *service) revoke(ctx context.Context, w http.ResponseWriter, r *http.Request, code string) error {
	revision, err := s.checkWrite(ctx, r, code)
	if err != nil {
		return err
	}
	if err := s.links.RevokeIf(ctx, code, revision); err != nil {
		return err
	}
	w.WriteHeader(http.StatusNoContent)
	return nil
}

// caller returns the owner that r speaks for. If Config.Owner returns "", the
// caller is anonymous. It must not be taken for the owner of all the links that
// have none, because a login that fails often returns "".
func (s *service) caller(r *http.Request) (owner string, anonymous bool) {
	if s.Owner == nil {
		return "", false
	}
	owner = s.Owner(r)
	return owner, owner == ""
}

// find returns the link's record, or ErrNotFound if it is not the caller's. A
// link's owner never changes, so the answer still holds for a write that follows.
func (s *service) find(ctx context.Context, r *http.Request, code string) (shortener.Record, error) {
	owner, anonymous := s.caller(r)
	record, err := s.links.Inspect(ctx, code)
	if err == nil && s.Owner != nil && (anonymous || record.Owner != owner) {
		return shortener.Record{}, shortener.ErrNotFound
	}
	return record, err
}

// checkWrite checks the link's owner and the request's If-Match. It returns the
// revision that the write must replace, or 0 for any. The store compares that
// revision, so of two writes with one ETag only the first succeeds.
func (s *service) checkWrite(ctx context.Context, r *http.Request, code string) (revision uint64, err error) {
	tags := strings.Fields(strings.ReplaceAll(strings.Join(r.Header.Values("If-Match"), ","), ",", " "))
	conditional := r.Header["If-Match"] != nil && !slices.Contains(tags, "*")
	if s.Owner == nil && !conditional {
		return 0, nil
	}
	record, err := s.find(ctx, r, code)
	switch {
	case err != nil || !conditional || record.Revoked: // a revoked link can no longer change
		return 0, err
	case !slices.Contains(tags, etag(record.Link)):
		return 0, shortener.ErrConflict
	}
	return record.Revision, nil
}
