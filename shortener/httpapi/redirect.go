package httpapi

import (
	"net/http"
	"strings"
	"unicode"

	"github.com/sysalgo/sysalgo/shortener"
)

// Redirects returns the handler for GET and HEAD /{code}. It answers 302, 404
// for an unknown code, 410 for a link that has expired or been revoked, 429,
// or 503 if the store fails. No answer may be cached, so a revocation takes
// effect and every visit is seen.
//
// A query is ignored, as is punctuation after the code: links get pasted at the
// end of sentences.
func Redirects(s *shortener.Shortener, c Config) http.Handler {
	return http.HandlerFunc(newService(s, c).redirect)
}

func (s *service) redirect(w http.ResponseWriter, r *http.Request) {
	h := w.Header()
	h.Set("Cache-Control", "no-store")
	if r.Method != http.MethodGet && r.Method != http.MethodHead {
		h.Set("Allow", "GET, HEAD")
		http.Error(w, "use GET or HEAD", http.StatusMethodNotAllowed)
		return
	}
	code, ok := strings.CutPrefix(r.URL.Path, s.prefix)
	if !ok {
		code = strings.TrimPrefix(code, "/")
	}
	link, err := s.resolve(r, strings.TrimRightFunc(code, isTrailing))
	if err != nil {
		status, message := s.status(w, r, err)
		http.Error(w, message, status)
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

// isTrailing reports whether r can follow a link in prose without being part of it.
func isTrailing(r rune) bool {
	return r != '-' && r != '_' && (unicode.IsPunct(r) || unicode.IsSpace(r) || r == '>' || r == '`')
}
