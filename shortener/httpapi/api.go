package httpapi

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/sysalgo/sysalgo/shortener"
)

// API returns the handler for these routes:
//
//	POST   /api/links         {"url", "alias", "ttl"}; 201 and the link
//	GET    /api/links/{code}  200 and the link
//	DELETE /api/links/{code}  204
//
// Only "url" is needed. "ttl" is a number of seconds or a duration such as
// "36h". A link is {"code", "short_url", "url", "created", "expires"}, with
// times in RFC 3339. A failure is application/problem+json (RFC 9457), with
// the status that [Status] gives, or 413 for a body above 50 KiB.
func API(s *shortener.Shortener, c Config) http.Handler {
	return http.HandlerFunc(newService(s, c).api)
}

func (s *service) api(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Cache-Control", "no-store")
	rest, ok := strings.CutPrefix(r.URL.Path, s.prefix+"api/links")
	if !ok {
		rest, ok = strings.CutPrefix(rest, "/api/links")
	}
	code, slash := strings.CutPrefix(rest, "/")
	switch {
	case !ok || rest != "" && !slash:
		writeProblem(w, http.StatusNotFound, "the API is at /api/links")
	case code == "" && r.Method == http.MethodPost:
		s.create(w, r)
	case code == "":
		refuseMethod(w, "POST")
	case r.Method == http.MethodGet || r.Method == http.MethodHead:
		s.show(w, r, code)
	case r.Method == http.MethodDelete:
		s.revoke(w, r, code)
	default:
		refuseMethod(w, "GET, HEAD, DELETE")
	}
}

func (s *service) create(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBodyBytes))
	if _, ok := errors.AsType[*http.MaxBytesError](err); ok {
		writeProblem(w, http.StatusRequestEntityTooLarge,
			fmt.Sprintf("the body is above %d bytes; a URL may have %d", maxBodyBytes, shortener.MaxURLBytes))
		return
	}
	var request shortener.Request
	if err == nil {
		request, err = parseRequest(body)
	}
	if err != nil {
		writeProblem(w, http.StatusBadRequest, err.Error())
		return
	}
	request.Client = s.Client(r)

	ctx := withTimeout(r.Context(), s.Timeout)
	defer ctx.stop()
	link, err := s.links.Shorten(ctx, request)
	if err != nil {
		s.fail(w, r, err)
		return
	}
	w.Header().Set("Location", s.links.ShortURL("api/links/"+link.Code))
	s.writeLink(w, http.StatusCreated, link)
}

func (s *service) show(w http.ResponseWriter, r *http.Request, code string) {
	link, err := s.resolve(r, code)
	if err != nil {
		s.fail(w, r, err)
		return
	}
	s.writeLink(w, http.StatusOK, link)
}

func (s *service) revoke(w http.ResponseWriter, r *http.Request, code string) {
	ctx := withTimeout(r.Context(), s.Timeout)
	defer ctx.stop()
	if err := s.links.Revoke(ctx, code); err != nil {
		s.fail(w, r, err)
		return
	}
	w.WriteHeader(http.StatusNoContent)
}

func (s *service) fail(w http.ResponseWriter, r *http.Request, err error) {
	status, message := s.status(w, r, err)
	writeProblem(w, status, message)
}

func refuseMethod(w http.ResponseWriter, allowed string) {
	w.Header().Set("Allow", allowed)
	writeProblem(w, http.StatusMethodNotAllowed, "use "+allowed)
}

type linkJSON struct {
	Code     string    `json:"code"`
	ShortURL string    `json:"short_url"`
	URL      string    `json:"url"`
	Created  time.Time `json:"created"`
	Expires  time.Time `json:"expires"`
}

type problemJSON struct {
	Title  string `json:"title"`
	Status int    `json:"status"`
	Detail string `json:"detail"`
}

func (s *service) writeLink(w http.ResponseWriter, status int, l shortener.Link) {
	writeJSON(w, status, "application/json", linkJSON{l.Code, s.links.ShortURL(l.Code), l.URL, l.Created, l.Expires})
}

func writeProblem(w http.ResponseWriter, status int, detail string) {
	writeJSON(w, status, "application/problem+json", problemJSON{http.StatusText(status), status, detail})
}

func writeJSON[T linkJSON | problemJSON](w http.ResponseWriter, status int, contentType string, body T) {
	w.Header().Set("Content-Type", contentType)
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.WriteHeader(status)
	enc := json.NewEncoder(w)
	enc.SetEscapeHTML(false) // so that a URL with & can be copied from a terminal
	_ = enc.Encode(body)     // fails only if the client has left
}
