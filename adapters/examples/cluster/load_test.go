package main

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/shortener"
)

const (
	workers  = 4
	pause    = 25 * time.Millisecond // between one worker's steps
	patience = 3 * time.Minute       // for anything that must happen in the end
)

// A load is work for two servers.
type load interface {
	// step does a worker's next piece of work, and reports whether every call
	// was answered.
	step(worker int) bool
	// requireOutage checks the answers that are given while the engine is down.
	requireOutage(t *testing.T)
	// audit adds up what was acknowledged and what went wrong, once the work has ended.
	audit(t *testing.T, sum *totals)
}

type totals struct {
	made, revoked, leased   int // acknowledged links, revocations and leases
	lost, revived, reissued int // of those
	misread                 int // wrong answers for a link that was not lost
}

// A runner keeps loads going.
type runner struct {
	streaks    []atomic.Int64 // for each worker of each load, the steps that have succeeded in a row
	lastFailed atomic.Pointer[time.Time]
	rush       atomic.Bool // the workers do not pause
	stop       func()
}

func startLoads(t *testing.T, loads []load) *runner {
	ctx, cancel := context.WithCancel(t.Context())
	var wg sync.WaitGroup
	r := &runner{streaks: make([]atomic.Int64, workers*len(loads)), stop: func() { cancel(); wg.Wait() }}
	t.Cleanup(r.stop)
	for w := range r.streaks {
		wg.Go(func() {
			for ctx.Err() == nil {
				if !r.rush.Load() {
					time.Sleep(pause)
				}
				if loads[w/workers].step(w % workers) {
					r.streaks[w].Add(1)
				} else {
					r.streaks[w].Store(0)
					r.lastFailed.Store(new(time.Now()))
				}
			}
		})
	}
	return r
}

// awaitService waits until each worker has made n more steps in a row.
func (r *runner) awaitService(t *testing.T, n int64) {
	t.Helper()
	for w := range r.streaks {
		r.streaks[w].Store(0)
	}
	require.Eventually(t, func() bool {
		for w := range r.streaks {
			if r.streaks[w].Load() < n {
				return false
			}
		}
		return true
	}, patience, pause, "the service did not come back")
}

// A linkLoad makes links on one server, follows them on the other, and revokes some.
type linkLoad struct {
	sites  [2]instance
	serial atomic.Int64
	links  [workers][]*trackedLink
	failed [workers]bool // the worker's last step could not make a link
}

type trackedLink struct {
	code, url         string
	revoking, revoked bool // it was asked for; it was acknowledged
	misread           bool
}

// Half of the workers try a revocation after a link that they could not make, so
// that an outage meets both kinds of write.
func (l *linkLoad) step(w int) bool {
	here, there := l.sites[w%2], l.sites[1-w%2]
	live := slices.IndexFunc(l.links[w], func(l *trackedLink) bool { return !l.revoking })
	if l.failed[w] && w < workers/2 && live >= 0 {
		l.failed[w] = false
		return l.links[w][live].revoke(there, here)
	}
	url := fmt.Sprint("https://example.com/", l.serial.Add(1))
	made := here.post(url)
	if l.failed[w] = made.status != http.StatusCreated; l.failed[w] {
		assert.Equal(here.t, http.StatusServiceUnavailable, made.status)
		return false
	}
	link := &trackedLink{code: made.code, url: url}
	l.links[w] = append(l.links[w], link)
	n := len(l.links[w])
	older := l.links[w][n/2]
	return link.follow(there) && older.follow(there) && (n%4 != 0 || older.revoke(there, here))
}

// revoke revokes the link on one server, and follows it on the other.
func (l *trackedLink) revoke(s, other instance) bool {
	l.revoking = true
	for range 2 { // a client tries again, and the second answer must be as good as the first
		l.revoked = s.send(http.MethodDelete, "/api/links/"+l.code, "").status == http.StatusNoContent || l.revoked
	}
	return l.revoked && l.follow(other)
}

// follow reports whether the server gave an answer, and notes a wrong one.
func (l *trackedLink) follow(s instance) bool {
	r := s.send(http.MethodGet, "/"+l.code, "")
	if r.status == http.StatusServiceUnavailable {
		return false
	}
	l.misread = l.misread || !l.allows(r)
	return true
}

func (l *trackedLink) allows(r reply) bool {
	return r.status == http.StatusGone && l.revoking || r.location == l.url && !l.revoked
}

func (l *linkLoad) requireOutage(t *testing.T) {
	posted := make(chan reply, 1) // together, since each waits for the driver's retries
	go func() { posted <- l.sites[0].post("https://example.com/") }()
	followed := l.sites[1].send(http.MethodGet, "/docs", "")
	require.Equal(t, []int{http.StatusServiceUnavailable, http.StatusServiceUnavailable}, []int{(<-posted).status, followed.status})
}

func (l *linkLoad) audit(t *testing.T, sum *totals) {
	codes := map[string]bool{}
	for i, link := range slices.Concat(l.links[:]...) {
		r := l.sites[i%2].insist(http.MethodGet, "/"+link.code, "")
		require.NotEqual(t, http.StatusServiceUnavailable, r.status, "the links cannot be read")
		switch {
		case codes[link.code]: // the link that had this code first is gone
			sum.lost++
		case link.revoked && r.location == link.url:
			sum.revived++
		case !link.allows(r):
			sum.lost++
		case link.misread:
			sum.misread++
		}
		codes[link.code] = true
		if sum.made++; link.revoked {
			sum.revoked++
		}
	}
}

// A leaseLoad calls two servers' leasers. Making links would not show their
// outage, since a server leases seldom and does without if it must.
type leaseLoad struct {
	leasers [2]shortener.Leaser
	starts  [workers][]uint64
}

func (l *leaseLoad) step(w int) bool {
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second)
	defer cancel()
	start, err := l.leasers[w%2].Lease(ctx, 1)
	if err == nil {
		l.starts[w] = append(l.starts[w], start)
	}
	return err == nil
}

func (l *leaseLoad) requireOutage(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), 500*time.Millisecond)
	defer cancel()
	_, err := l.leasers[0].Lease(ctx, 1)
	require.Error(t, err)
}

// A lease that the engine has lost shows as a number that is given twice.
func (l *leaseLoad) audit(_ *testing.T, sum *totals) {
	all := slices.Concat(l.starts[:]...)
	slices.Sort(all)
	sum.leased, sum.reissued = len(all), len(all)-len(slices.Compact(all))
}
