package httpapi

import (
	"errors"
	"net/http"
	"net/url"
	"strings"
	"unicode"

	"github.com/sysalgo/sysalgo/shortener"
	"github.com/sysalgo/sysalgo/shortener/internal/cleanurl"
)

// Redirects returns the handler for GET and HEAD /{code}. It answers 302, 404
// for an unknown code, 410 for a link that has expired or been revoked, 429,
// or 503 if the store fails. No answer may be cached, so a revocation takes
// effect and every visit is seen.
//
// A query is ignored. So are punctuation and invisible marks after the code,
// because links get pasted at the end of sentences. If the base URL ends in
// "/go/" and no link has the code "go", a request for "/go" is sent to "/go/".
func Redirects(s *shortener.Shortener, c Config) http.Handler {
	return http.HandlerFunc(newService(s, c).redirect)
}

func (s *service) redirect(w http.ResponseWriter, r *http.Request) {
	h := w.Header()
	h.Set("Cache-Control", "no-store")
	if r.Method != http.MethodGet && r.Method != http.MethodHead {
		h.Set("Allow", "GET, HEAD")
		s.Refused(w, r, http.StatusMethodNotAllowed, "use GET or HEAD")
		return
	}
	link, err := s.resolve(r)
	if err != nil {
		if r.URL.Path != "" && r.URL.Path+"/" == s.prefix && errors.Is(err, shortener.ErrNotFound) {
			http.Redirect(w, r, (&url.URL{Path: s.prefix, RawQuery: r.URL.RawQuery}).String(), http.StatusFound)
			return
		}
		status, message := s.status(w, r, err)
		s.Refused(w, r, status, message)
		return
	}
	h.Set("Location", link.URL) // not http.Redirect, which parses the URL
	if s.OnVisit == nil || r.Method == http.MethodHead {
		w.WriteHeader(http.StatusFound)
		return
	}
	h.Set("Content-Length", "0") // so that the flush sends a complete answer
	w.WriteHeader(http.StatusFound)
	_ = http.NewResponseController(w).Flush() // if w cannot, the answer goes when we return
	s.OnVisit(r, link)
}

func (s *service) resolve(r *http.Request) (shortener.Link, error) {
	ctx := withTimeout(r.Context(), s.Timeout)
	defer ctx.stop()
	return s.links.ResolveFor(ctx, s.Client(r), s.codeAt(r.URL.Path))
}

// Code returns the code that [Redirects] would look up for text that a person
// has pasted: a short URL of s, with or without its scheme, or a path or a bare
// code. For any other URL, it returns text that is not a valid code.
func Code(s *shortener.Shortener, text string) string {
	text = cleanurl.Trim(text)
	host, _ := splitHost(s.ShortURL(""))
	if given, path := splitHost(text); path != "" && strings.EqualFold(given, host) {
		text = path
	}
	u, err := url.Parse(text)
	if err != nil || u.Scheme != "" || u.Host != "" {
		return ""
	}
	return newService(s, Config{}).codeAt(u.Path)
}

// splitHost splits "https://host/path" or "host/path" into "host" and "/path".
func splitHost(s string) (host, path string) {
	if scheme, rest, ok := strings.Cut(s, "://"); ok && cleanurl.IsScheme(scheme) {
		s = rest
	}
	host, _, _ = strings.Cut(s, "/")
	return host, s[len(host):]
}

func (s *service) codeAt(path string) string {
	code, ok := strings.CutPrefix(path, s.prefix)
	if !ok {
		code = strings.TrimPrefix(code, "/")
	}
	return strings.TrimRightFunc(code, isTrailing)
}

// isTrailing reports whether r can follow a link in prose without being part of it.
func isTrailing(r rune) bool {
	return r != '-' && r != '_' && (unicode.IsPunct(r) || unicode.IsSpace(r) || cleanurl.IsBlank(r) || r == '>' || r == '`')
}
