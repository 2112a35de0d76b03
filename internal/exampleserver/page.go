package exampleserver

import (
	"context"
	_ "embed"
	"errors"
	"html/template"
	"net/http"
	"strings"

	"github.com/sysalgo/sysalgo/shortener"
	"github.com/sysalgo/sysalgo/shortener/httpapi"
	"github.com/sysalgo/sysalgo/shortener/visits"
)

const (
	maxFormBytes  = 3*shortener.MaxURLBytes + 1024 // a form sends a byte as %XX
	maxCellsShown = 10
)

//go:embed page.html
var pageText string

var pageTemplate = template.Must(template.New("page").Parse(pageText))

// A view is what the page shows.
type view struct {
	URL, Alias, Code string // as they were typed
	Problem          string
	Link             shortener.Link
	ShortURL         string
	Summary          visits.Summary
}

func (s *site) servePage(w http.ResponseWriter, r *http.Request) {
	h := w.Header()
	h.Set("Cache-Control", "no-store")
	h.Set("Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'; form-action 'self'; frame-ancestors 'none'")
	switch r.Method {
	case http.MethodGet, http.MethodHead:
		s.showVisits(w, r)
	case http.MethodPost:
		s.shorten(w, r)
	default:
		h.Set("Allow", "GET, HEAD, POST")
		render(w, http.StatusMethodNotAllowed, view{Problem: "use GET or POST"})
	}
}

func (s *site) shorten(w http.ResponseWriter, r *http.Request) {
	r.Body = http.MaxBytesReader(w, r.Body, maxFormBytes)
	if err := r.ParseForm(); err != nil {
		if _, ok := errors.AsType[*http.MaxBytesError](err); ok {
			render(w, http.StatusRequestEntityTooLarge, view{Problem: "the URL is longer than 8 KB"})
		} else {
			render(w, http.StatusBadRequest, view{Problem: "the form could not be read: " + err.Error()})
		}
		return
	}
	v := view{URL: r.PostForm.Get("url"), Alias: strings.TrimSpace(r.PostForm.Get("alias"))}
	ctx, cancel := context.WithTimeout(r.Context(), storeTimeout)
	defer cancel()
	link, err := s.links.Shorten(ctx, shortener.Request{URL: v.URL, Alias: v.Alias, Client: s.client(r)})
	if err != nil {
		s.renderFailure(w, v, err)
		return
	}
	w.Header().Set("Location", "?code="+link.Code) // so that reloading makes no second link
	w.WriteHeader(http.StatusSeeOther)
}

func (s *site) showVisits(w http.ResponseWriter, r *http.Request) {
	v := view{Code: strings.TrimSpace(r.URL.Query().Get("code"))}
	if v.Code == "" {
		render(w, http.StatusOK, v)
		return
	}
	code, _, _ := strings.Cut(v.Code, "?") // it may be a whole short URL
	code = strings.TrimRight(code, "/")
	code = code[strings.LastIndexByte(code, '/')+1:]
	ctx, cancel := context.WithTimeout(r.Context(), storeTimeout)
	defer cancel()
	link, err := s.links.Resolve(ctx, code)
	if err != nil {
		s.renderFailure(w, v, err)
		return
	}
	v.Link, v.ShortURL = link, s.links.ShortURL(code)
	v.Summary, _ = s.stats.Get(code)
	v.Summary.Cells = v.Summary.Cells[:min(len(v.Summary.Cells), maxCellsShown)]
	render(w, http.StatusOK, v)
}

func (s *site) renderFailure(w http.ResponseWriter, v view, err error) {
	var status int
	status, v.Problem = httpapi.Status(w.Header(), err)
	if status == http.StatusServiceUnavailable {
		s.logger.Error("shortener failed", "error", err)
	}
	render(w, status, v)
}

func render(w http.ResponseWriter, status int, v view) {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_ = pageTemplate.Execute(w, v) // fails only if the client has left
}
