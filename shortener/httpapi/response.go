package httpapi

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"time"

	"github.com/sysalgo/sysalgo/shortener"
)

type linkJSON struct {
	Code     string    `json:"code"`
	ShortURL string    `json:"short_url"`
	URL      string    `json:"url"`
	Created  time.Time `json:"created"`
	Expires  time.Time `json:"expires"`
	Revoked  bool      `json:"revoked,omitempty"`
}

type pageJSON struct {
	Links []linkJSON `json:"links"`
	Next  string     `json:"next,omitempty"`
}

// A problem is an error with the answer that it gets (RFC 9457).
type problem struct {
	Title  string `json:"title"`
	Status int    `json:"status"`
	Detail string `json:"detail"`
}

func refuse(status int, detail string) *problem {
	return &problem{http.StatusText(status), status, detail}
}

func (p *problem) Error() string { return p.Detail }

func (s *service) linkJSON(l shortener.Link, revoked bool) linkJSON {
	return linkJSON{l.Code, s.links.ShortURL(l.Code), l.URL, l.Created, l.Expires, revoked}
}

func (s *service) writeLink(w http.ResponseWriter, status int, l shortener.Link) {
	w.Header().Set("ETag", etag(l))
	writeJSON(w, status, "application/json", s.linkJSON(l, false))
}

// etag returns a hash of the link, so that every server gives it the same tag.
func etag(l shortener.Link) string {
	sum := sha256.Sum256(fmt.Appendln(nil, l.Code, l.URL, l.Created.UnixMilli(), l.Expires.UnixMilli()))
	return fmt.Sprintf(`"%x"`, sum[:12])
}

func writeJSON[T linkJSON | pageJSON | *problem](w http.ResponseWriter, status int, contentType string, body T) {
	w.Header().Set("Content-Type", contentType)
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.WriteHeader(status)
	enc := json.NewEncoder(w)
	enc.SetEscapeHTML(false) // so that a URL with & can be copied from a terminal
	_ = enc.Encode(body)     // fails only if the client has left
}
