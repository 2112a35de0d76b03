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
	// audit counts what was acknowledged and what went wrong, once the work has ended.
	audit(t *testing.T) tally
}

type tally struct {
	made, revoked  int // acknowledged links or leases, and revocations
	lost, revived  int // of those
	twice, misread int // codes or numbers given twice; wrong answers for a link that was not lost
}

// A runner keeps a load going.
type runner struct {
	streaks    [workers]atomic.Int64 // steps that have succeeded in a row
	lastFailed atomic.Pointer[time.Time]
	stop       func()
}

func startLoad(t *testing.T, l load) *runner {
	ctx, cancel := context.WithCancel(t.Context())
	var wg sync.WaitGroup
	r := &runner{stop: func() { cancel(); wg.Wait() }}
	t.Cleanup(r.stop)
	for w := range workers {
		wg.Go(func() {
			for ; ctx.Err() == nil; time.Sleep(pause) {
				if l.step(w) {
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
	sites  [2]site
	serial atomic.Int64
	links  [workers][]*trackedLink
}

type trackedLink struct {
	code, url         string
	revoking, revoked bool // it was asked for; it was acknowledged
	misread           bool
}

func (l *linkLoad) step(w int) bool {
	here, there := l.sites[w%2], l.sites[1-w%2]
	url := fmt.Sprint("https://example.com/", l.serial.Add(1))
	made := here.post(url)
	if made.status != http.StatusCreated {
		return false
	}
	link := &trackedLink{code: made.code, url: url}
	l.links[w] = append(l.links[w], link)
	n := len(l.links[w])
	older := l.links[w][n/2]
	if !link.follow(there) || !older.follow(there) {
		return false
	}
	if n%4 != 0 {
		return true
	}
	link.revoking = true
	for range 2 { // a client tries again, and the second answer must be as good as the first
		link.revoked = link.revoked || there.send(http.MethodDelete, "/api/links/"+link.code, "").status == http.StatusNoContent
	}
	return link.revoked && link.follow(here)
}

// follow reports whether the server gave an answer, and notes a wrong one.
func (l *trackedLink) follow(s site) bool {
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

func (l *linkLoad) audit(t *testing.T) (sum tally) {
	codes := map[string]bool{}
	deadline := time.Now().Add(patience)
	for i, link := range slices.Concat(l.links[:]...) {
		r := reply{status: http.StatusServiceUnavailable}
		for r.status == http.StatusServiceUnavailable {
			require.True(t, time.Now().Before(deadline), "the links cannot be read")
			r = l.sites[i%2].send(http.MethodGet, "/"+link.code, "")
		}
		switch {
		case codes[link.code]:
			sum.twice++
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
	return sum
}

// A leaseLoad calls two servers' leasers. Making links would not show their
// outage, since a server leases seldom and does without if it must.
type leaseLoad struct {
	leasers [2]shortener.Leaser
	starts  [workers][]uint64
}

func (l *leaseLoad) step(w int) bool {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	start, err := l.leasers[w%2].Lease(ctx, 1)
	if err == nil {
		l.starts[w] = append(l.starts[w], start)
	}
	return err == nil
}

func (l *leaseLoad) audit(*testing.T) tally {
	all := slices.Concat(l.starts[:]...)
	slices.Sort(all)
	return tally{made: len(all), twice: len(all) - len(slices.Compact(all))}
}
