package crashtest

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync/atomic"
	"time"

	"github.com/sysalgo/sysalgo/shortener"
	"github.com/sysalgo/sysalgo/shortener/httpapi"
)

// Links crashes e while links are made and followed, through a Shortener for
// each client. A client that is a Leaser supplies its Shortener's counter too.
//
// It returns an error if an acknowledged link is lost, a code is given twice,
// the outage reads as anything but 503, or service does not resume by itself.
func Links(e Engine, clients ...shortener.Store) error {
	servers := make([]*shortener.Shortener, len(clients))
	for i, store := range clients {
		c := shortener.Config{BaseURL: "https://sho.example"}
		if l, ok := store.(shortener.Leaser); ok {
			c.Strategy = shortener.CounterCodes(l, []byte("a key for the crash test"))
		}
		var err error
		if servers[i], err = shortener.New(store, c); err != nil {
			return err
		}
	}
	var serial atomic.Int64
	shorten := func(s *shortener.Shortener) (shortener.Link, error) {
		ctx, cancel := context.WithTimeout(context.Background(), callTimeout)
		defer cancel()
		l, err := s.Shorten(ctx, shortener.Request{URL: fmt.Sprint("https://example.com/", serial.Add(1))})
		return l, asOutage(err)
	}
	var latest atomic.Pointer[shortener.Link]
	made := make([][]shortener.Link, workers)

	err := underLoad(e, func(w int) error {
		l, err := shorten(servers[w%len(servers)])
		if err != nil {
			return err
		}
		made[w] = append(made[w], l)
		latest.Store(&l)
		other := servers[(w+1)%len(servers)]
		if err := follow(other, l); err != nil {
			return err
		}
		return follow(other, made[w][len(made[w])/2])
	}, func() error {
		if _, err := shorten(servers[0]); !errors.Is(err, errOutage) {
			return errors.Join(errors.New("crashtest: a write in an outage did not get 503"), err)
		}
		if err := follow(servers[0], *latest.Load()); !errors.Is(err, errOutage) {
			return errors.Join(errors.New("crashtest: a redirect in an outage did not get 503"), err)
		}
		return nil
	})
	// No two links have one URL, so a code that was given twice leads the wrong way for one.
	deadline := time.Now().Add(patience)
	for left := slices.Concat(made...); len(left) > 0 && err == nil; {
		if err = follow(servers[0], left[0]); err == nil {
			left = left[1:]
		} else if errors.Is(err, errOutage) && time.Now().Before(deadline) {
			err = nil
		}
	}
	return err
}

// asOutage returns errOutage for an error that a server would send as a 503.
func asOutage(err error) error {
	if status, _ := httpapi.Status(http.Header{}, err); err != nil && status == http.StatusServiceUnavailable {
		return errOutage
	}
	return err
}

func follow(s *shortener.Shortener, l shortener.Link) error {
	ctx, cancel := context.WithTimeout(context.Background(), callTimeout)
	defer cancel()
	got, err := s.Resolve(ctx, l.Code)
	if err = asOutage(err); got.URL != l.URL && !errors.Is(err, errOutage) {
		return errors.Join(fmt.Errorf("crashtest: the link %s to %s was lost: got %q", l.Code, l.URL, got.URL), err)
	}
	return err
}
