package site

import (
	"crypto/rand"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"net/http"
	"time"

	"github.com/sysalgo/sysalgo/shortener"
	"github.com/sysalgo/sysalgo/shortener/visits"
)

var (
	//go:embed web/*.html
	templateFiles embed.FS
	//go:embed web/style.css
	style string
	//go:embed web/page.js
	script string

	templates = template.Must(template.New("").Funcs(template.FuncMap{
		"style":  func() template.CSS { return template.CSS(style) },
		"script": func() template.JS { return template.JS(script) },
		"nonce":  rand.Text,
		"plural": plural,
		"figure": figure,
		"day":    func(t time.Time) string { return t.Format("2 Jan 2006") },
		"moment": func(t time.Time) string { return t.Format("2 January 2006, 15:04 MST") },
	}).ParseFS(templateFiles, "web/*.html"))

	// The policy lets the browser use that style and script, and nothing else.
	policy = fmt.Sprintf("default-src 'none'; style-src %s; script-src %s; img-src data:; "+
		"form-action 'self'; base-uri 'none'; frame-ancestors 'none'", hashSource(style), hashSource(script))
)

// A view is what a screen of the page shows.
type view struct {
	Partial bool // other servers may share the store, and count visits of their own
	Unsaved bool // visits cannot be saved
	Saved   bool // an edit or removal has just been made
	Problem string
	Query   string
	Form    form
	Link    *row
	List    *listing
}

// A listing is one page of links.
type listing struct {
	Rows  []row
	Read  int    // how many links were read to find them
	Later bool   // it is not the first page
	Next  string // the next page's cursor, or ""
}

// A row is a link with its figures.
type row struct {
	shortener.Record
	visits.Summary
	ShortURL string
	Target   target
	State    state
}

// figure writes a count that may be only a lower bound.
func figure(n uint64, atLeast bool) string {
	switch {
	case !atLeast:
		return withCommas(n)
	case n == 0:
		return "unknown"
	}
	return "at least " + withCommas(n)
}

// A state is a word for people, and a class in the style sheet.
type state string

const (
	live    state = "live"
	expired state = "expired"
	removed state = "removed"
)

func stateOf(r shortener.Record) state {
	switch {
	case r.Revoked:
		return removed
	case !time.Now().Before(r.Expires):
		return expired
	}
	return live
}

func (s *site) newView(problem string) *view {
	return &view{Partial: s.options.Database == "", Unsaved: s.visits.failing.Load(), Problem: problem}
}

func render[T *view | notice](w http.ResponseWriter, status int, screen string, data T) {
	h := w.Header()
	h.Set("Content-Type", "text/html; charset=utf-8")
	h.Set("Cache-Control", "no-store")
	h.Set("Content-Security-Policy", policy)
	h.Set("Referrer-Policy", "same-origin")
	w.WriteHeader(status)
	_ = templates.ExecuteTemplate(w, screen+".html", data) // fails only if the client has left
}

func hashSource(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

// withCommas writes n with commas between the thousands.
func withCommas[T int | uint64](n T) string {
	if n < 1000 {
		return fmt.Sprint(n)
	}
	return fmt.Sprintf("%s,%03d", withCommas(n/1000), n%1000)
}

func plural(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return withCommas(n) + " " + noun
}
