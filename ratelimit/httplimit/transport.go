package httplimit

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/sysalgo/sysalgo/ratelimit"
)

// maxPause is the longest Retry-After that a Transport honours in full.
const maxPause = 24 * time.Hour

// Transport returns a RoundTripper that takes a token from l for each request,
// and waits for it if need be. The key is the URL's host in lower case, with its
// port unless that is the scheme's own. Requests that wait for one host go in
// order, and hold up no other host. A nil next means [http.DefaultTransport].
//
// After a 429, a 503 or a redirect with a Retry-After, the requests that follow
// to that host wait until then, or for a day if that is sooner. The response
// itself goes to the caller: Transport sends nothing twice.
//
// A request fails as [ratelimit.Wait] does, and is then not sent. The first in line
// fails at once if its token would come after its deadline; the others cannot know that
// yet. The wait counts towards the client's Timeout, and [os.IsTimeout] is true of the
// error.
func Transport(l ratelimit.Limiter, next http.RoundTripper) http.RoundTripper {
	if next == nil {
		next = http.DefaultTransport
	}
	return &transport{limiter: l, next: next, hosts: map[string]*host{}}
}

type transport struct {
	limiter ratelimit.Limiter
	next    http.RoundTripper

	mu      sync.Mutex
	hosts   map[string]*host // those in use or paused, and some that no longer are
	sweepAt int              // the size at which to drop the latter
}

// A host is the limiter as one server's requests see it: it also refuses until
// the end of a Retry-After.
type host struct {
	*transport
	front chan struct{} // filled by the one waiting request that asks the limiter

	// The transport's lock guards these.
	requests int
	resumeAt time.Time
}

func (t *transport) RoundTrip(r *http.Request) (*http.Response, error) {
	key := hostKey(r.URL)
	h := t.enter(key)
	var pause time.Duration
	defer func() { h.leave(pause) }()
	if err := h.wait(r.Context(), key); err != nil {
		if r.Body != nil {
			_ = r.Body.Close() // as a RoundTripper must
		}
		if errors.Is(err, context.DeadlineExceeded) && !os.IsTimeout(err) {
			err = timeoutError{err}
		}
		return nil, err
	}
	resp, err := t.next.RoundTrip(r)
	if err == nil && pausesHost(resp.StatusCode) {
		pause = retryAfter(resp.Header)
	}
	return resp, err
}

// pausesHost reports whether Retry-After has a meaning with this status (RFC 9110
// and RFC 6585), other than for the one request.
func pausesHost(status int) bool {
	redirect := status/100 == 3 && status != http.StatusNotModified
	return redirect || status == http.StatusTooManyRequests || status == http.StatusServiceUnavailable
}

// A timeoutError is for os.IsTimeout and url.Error, which do not unwrap an error.
type timeoutError struct{ error }

func (e timeoutError) Unwrap() error { return e.error }
func (timeoutError) Timeout() bool   { return true }

// CloseIdleConnections lets the client's method of that name reach next.
func (t *transport) CloseIdleConnections() {
	(&http.Client{Transport: t.next}).CloseIdleConnections()
}

func hostKey(u *url.URL) string {
	key := strings.ToLower(u.Host)
	if u.Scheme == "https" {
		return strings.TrimSuffix(key, ":443")
	}
	return strings.TrimSuffix(key, ":80")
}

func (t *transport) enter(key string) *host {
	t.mu.Lock()
	defer t.mu.Unlock()
	h := t.hosts[key]
	if h == nil {
		if len(t.hosts) >= t.sweepAt {
			now := time.Now()
			maps.DeleteFunc(t.hosts, func(_ string, h *host) bool { return h.requests == 0 && !now.Before(h.resumeAt) })
			t.sweepAt = 2*len(t.hosts) + 64
		}
		h = &host{transport: t, front: make(chan struct{}, 1)}
		t.hosts[key] = h
	}
	h.requests++
	return h
}

func (h *host) leave(pause time.Duration) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.requests--
	if at := time.Now().Add(pause); at.After(h.resumeAt) {
		h.resumeAt = at
	}
}

// wait blocks until a request may be sent.
func (h *host) wait(ctx context.Context, key string) error {
	if h.limiter == nil {
		return errNilLimiter
	}
	if len(h.front) == 0 && ctx.Err() == nil { // there is no line to stand in
		if d, err := h.Take(ctx, key, 1); err != nil || d.OK {
			return err
		}
	}
	if deadline, ok := ctx.Deadline(); ok {
		if pause := h.pause(); pause > max(0, time.Until(deadline)) {
			return fmt.Errorf("httplimit: a Retry-After with %v left would end too late: %w", pause, context.DeadlineExceeded)
		}
	}
	select {
	case h.front <- struct{}{}:
		defer func() { <-h.front }()
		return ratelimit.Wait(ctx, h, key, 1)
	case <-ctx.Done():
		return ctx.Err()
	}
}

// pause returns what is left of a Retry-After. It is positive only during one.
func (h *host) pause() time.Duration {
	h.mu.Lock()
	defer h.mu.Unlock()
	return time.Until(h.resumeAt)
}

func (h *host) Take(ctx context.Context, key string, n int64) (ratelimit.Decision, error) {
	if pause := h.pause(); pause > 0 {
		return ratelimit.Decision{RetryAfter: pause}, nil
	}
	return h.limiter.Take(ctx, key, n)
}

// retryAfter returns the pause that a response asks for, from 0 to maxPause.
func retryAfter(h http.Header) time.Duration {
	value := h.Get("Retry-After")
	// The standard has only whole seconds, but some servers send "2.0" or "0.25".
	if strings.Trim(value, "0123456789.") == "" {
		n, _ := strconv.ParseFloat(value, 64) // 0 if it is no number, and infinite if too large
		return time.Duration(min(n, maxPause.Seconds()) * float64(time.Second))
	}
	at, err := http.ParseTime(value)
	if err != nil {
		return 0
	}
	// The date is by the server's clock, which may differ from ours.
	now, err := http.ParseTime(h.Get("Date"))
	if err != nil {
		now = time.Now()
	}
	return min(max(at.Sub(now), 0), maxPause)
}
