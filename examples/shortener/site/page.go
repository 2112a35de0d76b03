package site

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/sysalgo/sysalgo/shortener"
	"github.com/sysalgo/sysalgo/shortener/httpapi"
)

// maxFormBytes is far above the longest URL, so that one which is too long can
// be shown again.
const maxFormBytes = 32 * shortener.MaxURLBytes

// servePage serves all that people use to manage links. It has one path, and
// goes by the query or the form, so it takes no name that a link could have.
func (s *site) servePage(w http.ResponseWriter, r *http.Request) {
	switch r.Method {
	case http.MethodGet, http.MethodHead:
		s.show(w, r)
	case http.MethodPost:
		s.submit(w, r)
	default:
		w.Header().Set("Allow", "GET, HEAD, POST")
		render(w, http.StatusMethodNotAllowed, "home", s.newView("use GET or POST"))
	}
}

func (s *site) show(w http.ResponseWriter, r *http.Request) {
	ctx, query, v := r.Context(), r.URL.Query(), s.newView("")
	v.Query = strings.TrimSpace(query.Get("q"))
	switch code := strings.TrimSpace(query.Get("code")); {
	case code != "":
		v.Saved = query.Has("saved")
		switch err := s.inspect(ctx, v, s.codeIn(r, code)); {
		case err != nil:
			v.Query = code
			render(w, s.explain(w, v, err), "home", v)
		case query.Has("remove") && !v.Link.Revoked:
			render(w, http.StatusOK, "remove", v)
		case v.Link.State == live || v.Saved:
			render(w, http.StatusOK, "link", v)
		default:
			render(w, http.StatusGone, "link", v)
		}
	case v.Query == "" && !query.Has("after"):
		s.listNewest(ctx, v)
		render(w, http.StatusOK, "home", v)
	case v.Query != "" && !query.Has("after") && s.inspect(ctx, v, s.codeIn(r, v.Query)) == nil:
		render(w, http.StatusOK, "link", v)
	default:
		status := http.StatusOK
		if err := s.list(ctx, v, query.Get("after")); err != nil {
			status = s.explain(w, v, err)
		}
		render(w, status, "home", v)
	}
}

// submit acts on a form. Success is a redirect, so that reloading sends nothing.
func (s *site) submit(w http.ResponseWriter, r *http.Request) {
	r.Body = http.MaxBytesReader(w, r.Body, maxFormBytes)
	if err := r.ParseForm(); err != nil {
		status, problem := unreadable(err)
		render(w, status, "home", s.newView(problem))
		return
	}
	// A second click hangs up on the first, whose work should still be finished.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(r.Context()), storeTimeout)
	defer cancel()

	f, v := readForm(r.PostForm), s.newView("")
	var err error
	var screen, flag string
	switch action := r.PostForm.Get("action"); action {
	case "":
		screen = "home"
		f.Code, err = s.create(ctx, f, s.client(r))
	case "edit":
		screen, flag, err = "link", "&saved", s.edit(ctx, f)
	case "remove":
		screen, flag, err = "remove", "&saved", s.links.Revoke(ctx, f.Code)
	default:
		screen, err = "home", invalidf("the page has no action %.40q", action)
	}
	if err == nil {
		w.Header().Set("Location", "?code="+f.Code+flag)
		w.WriteHeader(http.StatusSeeOther)
		return
	}

	status := s.explain(w, v, err)
	// The form is shown again even if the store cannot say what goes around it.
	if screen == "home" {
		s.listNewest(ctx, v)
	} else {
		_ = s.inspect(ctx, v, f.Code)
	}
	if errors.Is(err, shortener.ErrConflict) && v.Link != nil {
		f.Revision = v.Link.Revision // the person now sees that state, and may save over it
	}
	v.Form = f
	render(w, status, screen, v)
}

// unreadable explains a form that could not be parsed. It does not pass on an
// error from the connection, which names both its addresses.
func unreadable(err error) (status int, problem string) {
	if _, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return http.StatusRequestEntityTooLarge, "the URL is longer than 8 KB"
	}
	if errors.Is(err, os.ErrDeadlineExceeded) {
		return http.StatusRequestTimeout, "the form did not arrive in time"
	}
	return http.StatusBadRequest, "the form could not be read"
}

// explain puts a failure into v, and returns its status.
func (s *site) explain(w http.ResponseWriter, v *view, err error) (status int) {
	status, v.Problem = httpapi.Status(w.Header(), err)
	if limited, ok := errors.AsType[*shortener.LimitError](err); ok {
		wait := (limited.Decision.RetryAfter + time.Second - 1) / time.Second
		v.Problem = fmt.Sprintf("you are making links too quickly: wait %s, and send this again", plural(int(wait), "second"))
	}
	if errors.Is(err, shortener.ErrConflict) {
		status, v.Problem = http.StatusConflict, "nothing was saved, because the link has changed since this form was opened. "+
			"It is shown below as it is now. Save again to replace that with what you typed."
	}
	if status == http.StatusServiceUnavailable && !errors.Is(err, context.Canceled) {
		s.logger.Error("shortener failed", "error", err)
	}
	return status
}

// A notice tells a visitor why a request led nowhere.
type notice struct{ Title, Advice string }

var notices = map[int]notice{
	http.StatusUnauthorized:       {"Sign in to manage links", "Open the address that the server printed when it started. Or reload this page, and give the token as the password."},
	http.StatusNotFound:           {"There is no such link", "Check that the whole address was copied. Capital and small letters are different."},
	http.StatusGone:               {"This link has ended", "It has expired or been removed. Ask whoever gave it to you for a new one."},
	http.StatusServiceUnavailable: {"This link cannot be opened just now", "The fault is on our side. Try again in a moment."},
}

// explainRefusal answers with a page for a browser, and a line of text for any
// other client.
func explainRefusal(w http.ResponseWriter, r *http.Request, status int, message string) {
	if n, ok := notices[status]; ok && strings.Contains(r.Header.Get("Accept"), "text/html") {
		render(w, status, "notice", n)
	} else {
		http.Error(w, message, status)
	}
}
