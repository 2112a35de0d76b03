package httplimit

import (
	"context"
	"net/http"
	"sync/atomic"

	"github.com/sysalgo/sysalgo/ratelimit"
)

// DecisionFrom returns the decision on a request, given its context, in the
// handler behind a [Middleware] or in [Config.Refused]. It is the one that the
// headers describe. It reports false if the request was exempt, or met no limiter.
func DecisionFrom(ctx context.Context) (ratelimit.Decision, bool) {
	if c, ok := ctx.Value(decisionKey{}).(*decisionContext); ok {
		return c.decision, true
	}
	return ratelimit.Decision{}, false
}

type decisionKey struct{}

// A decisionContext carries a decision. All else that the request needs
// lies in it too, so that it costs one allocation.
type decisionContext struct {
	context.Context
	decision ratelimit.Decision
	request  http.Request
	headers  headerValues
	charge   charge
	claimed  atomic.Bool // by the next limit that the request met
}

func (c *decisionContext) Value(key any) any {
	if key == (decisionKey{}) {
		return c
	}
	return c.Context.Value(key)
}

// A charge is what a request has paid to one limiter, and to those outside it.
type charge struct {
	limiter ratelimit.Limiter // nil if it has paid nothing here
	key     string
	cost    int64
	outer   *charge
}

// claimCharges returns what r has paid so far. Only the first to ask gets it, because
// a handler that sends several requests through an inner limit has done some work.
func claimCharges(r *http.Request) *charge {
	if c, ok := r.Context().Value(decisionKey{}).(*decisionContext); ok && !c.claimed.Swap(true) {
		return &c.charge
	}
	return nil
}

// refund gives back all that a request has paid, since it will not be served.
func (c *charge) refund(ctx context.Context) {
	type adjuster interface {
		Adjust(ctx context.Context, key string, n int64) error
	}
	for ; c != nil; c = c.outer {
		if a, ok := c.limiter.(adjuster); ok {
			// If this fails the tokens go unused, which exceeds no limit.
			_ = a.Adjust(context.WithoutCancel(ctx), c.key, -c.cost)
		}
	}
}

// serveDecided calls next with d in the headers and in the context, or with an
// outer middleware's decision if that is tighter.
func serveDecided(next http.Handler, w http.ResponseWriter, r *http.Request, d ratelimit.Decision, paid charge) {
	c := &decisionContext{Context: r.Context(), decision: d, charge: paid}
	if outer, ok := DecisionFrom(c.Context); ok && tighter(outer, d) {
		c.decision = outer
	}
	setHeaders(w.Header(), &c.decision, &c.headers)
	c.request = *r.WithContext(c)
	defer c.copyBack(r)
	next.ServeHTTP(w, &c.request)
}

// copyBack gives r what those who hold it look for there, even after a panic: the
// server to delete the files of an upload, and a logger for the route.
func (c *decisionContext) copyBack(r *http.Request) {
	if c.request.MultipartForm != r.MultipartForm {
		r.MultipartForm = c.request.MultipartForm
	}
	if c.request.Pattern != r.Pattern {
		r.Pattern = c.request.Pattern
	}
}

// tighter reports whether a tells the client more about when to stop than b.
func tighter(a, b ratelimit.Decision) bool {
	switch {
	case !b.OK:
		return false
	case a.Limit == 0 || b.Limit == 0: // a bucket that is unknown tells nothing
		return b.Limit == 0
	case a.Remaining != b.Remaining:
		return a.Remaining < b.Remaining
	}
	return a.ResetAfter > b.ResetAfter
}
