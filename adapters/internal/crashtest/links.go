package crashtest

import (
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/sysalgo/sysalgo/shortener"
	"github.com/sysalgo/sysalgo/shortener/httpapi"
)

// Links crashes e while links are made and followed over HTTP, on a server for
// each client. A client that is a Leaser supplies its server's counter too.
//
// It returns an error if an acknowledged link is lost, a code is given twice,
// the outage reads as anything but 503, or service does not resume by itself.
func Links(e Engine, clients ...shortener.Store) error {
	sites := make([]site, len(clients))
	for i, store := range clients {
		var err error
		if sites[i], err = newSite(store); err != nil {
			return err
		}
	}
	var serial atomic.Int64
	var latest atomic.Pointer[link]
	made := make([][]link, workers)
	newURL := func() string { return fmt.Sprint("https://example.com/", serial.Add(1)) }

	err := underLoad(e, func(w int) error {
		l, err := sites[w%len(sites)].shorten(newURL())
		if err != nil {
			return err
		}
		made[w] = append(made[w], l)
		latest.Store(&l)
		other := sites[(w+1)%len(sites)]
		if err := other.follow(l); err != nil {
			return err
		}
		return other.follow(made[w][len(made[w])/2])
	}, func() error {
		if _, err := sites[0].shorten(newURL()); !errors.Is(err, errOutage) {
			return errors.Join(errors.New("crashtest: a write in an outage did not get 503"), err)
		}
		if err := sites[0].follow(*latest.Load()); !errors.Is(err, errOutage) {
			return errors.Join(errors.New("crashtest: a redirect in an outage did not get 503"), err)
		}
		return nil
	})
	if err != nil {
		return err
	}
	return sites[0].audit(slices.Concat(made...))
}

type link struct{ Code, URL string }

// A site is one server's handlers.
type site struct{ api, redirects http.Handler }

func newSite(store shortener.Store) (site, error) {
	c := shortener.Config{BaseURL: "https://sho.example"}
	if l, ok := store.(shortener.Leaser); ok {
		c.Strategy = shortener.CounterCodes(l, []byte("a key for the crash test"))
	}
	s, err := shortener.New(store, c)
	if err != nil {
		return site{}, err
	}
	config := httpapi.Config{TrustCallers: true, Timeout: callTimeout, Logger: slog.New(slog.DiscardHandler)}
	return site{httpapi.API(s, config), httpapi.Redirects(s, config)}, nil
}

func (s site) shorten(url string) (link, error) {
	w := httptest.NewRecorder()
	r := httptest.NewRequest(http.MethodPost, "/api/links", strings.NewReader(fmt.Sprintf(`{"url": %q}`, url)))
	r.Header.Set("Content-Type", "application/json")
	s.api.ServeHTTP(w, r)
	if w.Code == http.StatusServiceUnavailable {
		return link{}, errOutage
	}
	var l link
	if err := json.Unmarshal(w.Body.Bytes(), &l); err != nil || w.Code != http.StatusCreated || l.URL != url {
		return link{}, fmt.Errorf("crashtest: shortening %s got %d %s", url, w.Code, w.Body)
	}
	return l, nil
}

func (s site) follow(l link) error {
	w := httptest.NewRecorder()
	s.redirects.ServeHTTP(w, httptest.NewRequest(http.MethodGet, "/"+l.Code, nil))
	if w.Code == http.StatusServiceUnavailable {
		return errOutage
	}
	if to := w.Header().Get("Location"); w.Code != http.StatusFound || to != l.URL {
		return fmt.Errorf("crashtest: the link %s to %s was lost: got %d %q", l.Code, l.URL, w.Code, to)
	}
	return nil
}

// audit follows every link. No two have one URL, so a code that was given
// twice leads the wrong way for one of them.
func (s site) audit(links []link) error {
	deadline := time.Now().Add(patience)
	for _, l := range links {
		err := s.follow(l)
		for errors.Is(err, errOutage) && time.Now().Before(deadline) {
			err = s.follow(l)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
