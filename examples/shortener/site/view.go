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
	screenFiles embed.FS
	//go:embed web/style.css
	style string
	//go:embed web/page.js
	script string

	screens = template.Must(template.New("").Funcs(template.FuncMap{
		"style":   func() template.CSS { return template.CSS(style) },
		"script":  func() template.JS { return template.JS(script) },
		"nonce":   rand.Text,
		"counted": counted,
		"figure":  figure,
		"day":     func(t time.Time) string { return t.Format("2 Jan 2006") },
		"moment":  func(t time.Time) string { return t.Format("2 January 2006, 15:04 MST") },
	}).ParseFS(screenFiles, "web/*.html"))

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

// VisitsText is the number of visits, as far as it is known.
func (r row) VisitsText() string { return figure(r.Visits, r.AtLeast.Visits) }

// VisitorsText is the number of visitors, as far as it is known.
func (r row) VisitorsText() string { return figure(r.Visitors, r.AtLeast.Visitors) }

// figure writes a count that may be only a lower bound.
func figure(n uint64, atLeast bool) string {
	switch {
	case !atLeast:
		return grouped(n)
	case n == 0:
		return "unknown"
	}
	return "at least " + grouped(n)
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
	_ = screens.ExecuteTemplate(w, screen+".html", data) // fails only if the client has left
}

func hashSource(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

// grouped writes n with commas between the thousands.
func grouped[T int | uint64](n T) string {
	if n < 1000 {
		return fmt.Sprint(n)
	}
	return fmt.Sprintf("%s,%03d", grouped(n/1000), n%1000)
}

func counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return grouped(n) + " " + noun
}
