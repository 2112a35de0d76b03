package storetest

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"math"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/shortener"
)

type rec = shortener.Record

var errDown = errors.New("connection refused")

// A fake is a memory store with one fault, or none. Every call takes a moment,
// as it would over a network.
type fake struct {
	fault string
	mem   *shortener.MemoryStore
	down  atomic.Bool
	cache sync.Map               // what this client has read
	first sync.Map               // each code's first KeepUntil
	index *shortener.MemoryStore // what List reads, with a fault in keeping it
	local atomic.Uint64          // a counter that only this client has
}

func (f *fake) call(ctx context.Context) (context.Context, error) {
	time.Sleep(100 * time.Microsecond)
	if f.down.Load() {
		return ctx, errDown
	}
	if f.fault == "ignores the context" {
		ctx = context.WithoutCancel(ctx)
	}
	return ctx, nil
}

// stored returns r as the engine would keep it.
func (f *fake) stored(r rec) rec {
	r.Code = f.key(r.Code)
	switch f.fault {
	case "cuts long URLs":
		r.URL = r.URL[:min(len(r.URL), 8191)]
	case "trims URLs":
		r.URL = strings.TrimSpace(r.URL)
	case "keeps whole seconds":
		r.Expires = r.Expires.Truncate(time.Second)
	case "keeps nanoseconds in an int64":
		r.KeepUntil = time.Unix(0, r.KeepUntil.UnixNano()).UTC()
	case "returns another time zone":
		r.Created = r.Created.In(time.FixedZone("", 3600))
	case "keeps revisions as floats":
		r.Revision = uint64(float64(r.Revision % (1 << 62)))
	case "loses Revoked":
		r.Revoked = false
	case "loses Edited":
		r.Edited = time.Time{}
	case "keeps Origin as a float":
		r.Origin = uint64(float64(r.Origin % (1 << 62)))
	case "ends an owner at NUL":
		r.Owner, _, _ = strings.Cut(r.Owner, "\x00")
	}
	return r
}

func (f *fake) key(code string) string {
	switch f.fault {
	case "folds case":
		return strings.ToLower(code)
	case "cuts long codes":
		return code[:min(len(code), 32)]
	}
	return code
}

func (f *fake) Get(ctx context.Context, code string) (rec, error) {
	ctx, err := f.call(ctx)
	if err != nil {
		if f.fault == "reads an outage as not found" {
			err = errors.Join(err, shortener.ErrNotFound)
		}
		return rec{}, err
	}
	r, err := f.mem.Get(ctx, f.key(code))
	r.Code = code
	switch f.fault {
	case "caches misses":
		if _, missed := f.cache.Load(code); missed || err != nil {
			f.cache.Store(code, r)
			return rec{}, shortener.ErrNotFound
		}
	case "caches hits":
		if err == nil {
			old, _ := f.cache.LoadOrStore(code, r)
			r = old.(rec)
		}
	case "drops at expiry":
		if time.Now().After(r.Expires) {
			return rec{}, shortener.ErrNotFound
		}
	case "keeps its first TTL":
		if until, ok := f.first.Load(code); ok && time.Now().After(until.(time.Time)) {
			return rec{}, shortener.ErrNotFound
		}
	}
	return r, err
}

// put writes r whatever is there.
func (f *fake) put(ctx context.Context, r rec) error {
	for f.mem.Create(ctx, r) != nil {
		if old, _ := f.mem.Get(ctx, r.Code); f.mem.Swap(ctx, old.Revision, r) == nil {
			break
		}
	}
	return nil
}

func (f *fake) Create(ctx context.Context, r rec) error {
	ctx, err := f.call(ctx)
	if err != nil {
		if f.fault == "reads an outage as taken" {
			err = shortener.ErrExists
		}
		return err
	}
	r = f.stored(r)
	f.first.LoadOrStore(r.Code, r.KeepUntil)
	if f.fault == "indexes at creation only" || f.fault == "lists what was swept" || f.fault == "lists a losing write" {
		entry := r
		if f.fault == "lists a losing write" {
			entry.Code = fmt.Sprint(r.Code, "/", r.Revision)
		}
		_ = f.index.Create(ctx, entry)
	}
	old, err := f.mem.Get(ctx, r.Code)
	switch {
	case f.fault == "overwrites",
		f.fault == "overwrites expired links" && time.Now().After(old.Expires):
		return f.put(ctx, r)
	case f.fault == "checks, then creates" && err != nil:
		time.Sleep(time.Millisecond)
		return f.put(ctx, r)
	}
	return f.mem.Create(ctx, r)
}

func (f *fake) Swap(ctx context.Context, rev uint64, r rec) error {
	ctx, err := f.call(ctx)
	if err != nil {
		return err
	}
	r = f.stored(r)
	if f.fault == "lists what was swept" {
		_ = f.index.Swap(ctx, rev, r)
	}
	old, err := f.mem.Get(ctx, r.Code)
	switch {
	case f.fault == "upserts" && err != nil,
		f.fault == "compares revisions as floats" && err == nil && float64(old.Revision) == float64(rev),
		f.fault == "compares 32 bits" && err == nil && uint32(old.Revision) == uint32(rev):
		return f.put(ctx, r)
	case f.fault == "checks, then swaps" && old.Revision == rev:
		time.Sleep(time.Millisecond)
		return f.put(ctx, r)
	case f.fault == "never clears Owner" && r.Owner == "":
		r.Owner = old.Owner
	case f.fault == "never clears Shared":
		r.Shared = r.Shared || old.Shared
	}
	return f.mem.Swap(ctx, rev, r)
}

func (f *fake) All(ctx context.Context) iter.Seq2[rec, error] {
	return func(yield func(rec, error) bool) {
		ctx, err := f.call(ctx)
		if err != nil {
			if f.fault != "lists nothing in an outage" {
				yield(rec{}, err)
			}
			return
		}
		if f.fault == "lists its counter" && !yield(record("counter", 1), nil) {
			return
		}
		n := 0
		for r, err := range f.mem.All(ctx) {
			if n++; f.fault == "lists one page" && n > 1000 || !yield(r, err) {
				return
			}
		}
	}
}

func (f *fake) List(ctx context.Context, owner string, after shortener.Link, n int) ([]rec, error) {
	ctx, err := f.call(ctx)
	if err != nil && f.fault != "gives an empty page in an outage" {
		return nil, err
	}
	from := f.mem
	switch f.fault {
	case "folds owners":
		owner = strings.ToLower(owner)
	case "trims owners":
		owner = strings.TrimSpace(owner)
	case "matches a prefix of the owner":
		owner, _, _ = strings.Cut(owner, ":")
	case "pages by time alone":
		after.Code = strings.Repeat("-", min(len(after.Code), 1))
	case "gives short pages":
		n = min(n, 1000)
	case "needs the last record":
		if _, err := f.mem.Get(ctx, after.Code); err != nil {
			after = shortener.Link{}
		}
	case "indexes at creation only", "lists what was swept", "lists a losing write":
		from = f.index
	}
	page, err := from.List(ctx, owner, after, n)
	switch f.fault {
	case "lists oldest first":
		slices.Reverse(page)
	case "hides revoked links":
		page = slices.DeleteFunc(page, func(r rec) bool { return r.Revoked })
	}
	return page, err
}

func (f *fake) Sweep(ctx context.Context, now time.Time) (int, error) {
	switch f.fault {
	case "sweeps early":
		now = now.Add(time.Millisecond)
	case "sweeps late":
		now = now.Add(-time.Millisecond)
	case "lists, then sweeps":
		var due []rec
		for r := range f.mem.All(ctx) { // it fails only with ctx
			if !r.KeepUntil.After(now) {
				due = append(due, r)
			}
		}
		time.Sleep(time.Millisecond)
		for _, r := range due {
			_ = f.put(ctx, r)
		}
	}
	return f.mem.Sweep(ctx, now)
}

func (f *fake) Lease(ctx context.Context, n uint64) (uint64, error) {
	ctx, err := f.call(ctx)
	switch {
	case f.fault == "counts in the client":
		return f.local.Add(n) - n, nil
	case f.fault == "leases zero in an outage" && err != nil,
		f.fault == "leases nothing" && n == 0,
		f.fault == "overflows" && n > math.MaxInt64:
		return 0, nil
	case f.fault == "reads, then adds":
		start := f.local.Load()
		time.Sleep(time.Millisecond)
		f.local.Store(start + n)
		return start, nil
	case err != nil:
		return 0, err
	}
	start, err := f.mem.Lease(ctx, n)
	if f.fault == "counts in floats" {
		start = uint64(float64(start))
	}
	return start, err
}

func engine[C any](fault string, as func(*fake) C) Engine[C] {
	f := &fake{fault: fault, mem: shortener.NewMemoryStore(), index: shortener.NewMemoryStore()}
	connect := func() C { return as(&fake{fault: fault, mem: f.mem, index: f.index}) }
	e := Engine[C]{Client: as(f), Connect: connect, Reopen: connect, Break: func() { f.down.Store(true) }}
	switch fault {
	case "forgets on restart":
		e.Reopen = func() C { return as(&fake{mem: shortener.NewMemoryStore()}) }
	case "reads, then adds":
		e.Connect = nil
	}
	return e
}

func asStore(f *fake) shortener.Store   { return f }
func asLeaser(f *fake) shortener.Leaser { return f }

// A verdict keeps a check's failure, and does not fail the test.
type verdict struct {
	testing.TB
	failure string
}

func (v *verdict) Fatalf(format string, args ...any) {
	v.failure = fmt.Sprintf(format, args...)
	runtime.Goexit()
}

func (v *verdict) Skip(args ...any) {
	v.Error(args...)
	runtime.Goexit()
}

// catches requires that each check passes without a fault, and fails with each
// of the faults listed for it.
func catches[C any](t *testing.T, checks []check[C], as func(*fake) C, faults map[string][]string) {
	t.Helper()
	require.Len(t, faults, len(checks))
	for _, c := range checks {
		require.NotEmpty(t, faults[c.name], c.name)
		for _, fault := range slices.Concat([]string{"no fault"}, faults[c.name]) {
			t.Run(c.name+"/"+fault, func(t *testing.T) {
				synctest.Test(t, func(t *testing.T) {
					v := &verdict{TB: t}
					var wg sync.WaitGroup
					wg.Go(func() { c.run(tester{v, t.Context()}, engine(fault, as)) })
					wg.Wait()
					require.Equal(t, fault != "no fault", v.failure != "", v.failure)
				})
			})
		}
	}
}

func TestBrokenStoresAreCaught(t *testing.T) {
	catches(t, storeChecks, asStore, map[string][]string{
		"RoundTrip": {
			"cuts long URLs", "trims URLs", "keeps whole seconds", "keeps nanoseconds in an int64",
			"returns another time zone", "keeps revisions as floats", "loses Revoked", "never clears Shared",
			"loses Edited", "keeps Origin as a float", "ends an owner at NUL", "never clears Owner",
		},
		"DistinctCodes": {"folds case", "cuts long codes"},
		"Create":        {"overwrites", "overwrites expired links"},
		"Swap":          {"upserts", "compares revisions as floats", "compares 32 bits"},
		"CreateRace":    {"checks, then creates", "lists a losing write"},
		"SwapRace":      {"checks, then swaps"},
		"IfRevision":    {"checks, then swaps"},
		"SecondClient":  {"caches misses", "caches hits"},
		"All":           {"lists one page", "lists its counter"},
		"Retention":     {"drops at expiry", "keeps its first TTL"},
		"Sweep":         {"sweeps early", "sweeps late"},
		"SweepRace":     {"lists, then sweeps"},
		"ListOwners":    {"folds owners", "trims owners", "matches a prefix of the owner"},
		"ListPages":     {"pages by time alone", "lists oldest first", "gives short pages", "hides revoked links", "needs the last record"},
		"ListChanges":   {"indexes at creation only", "lists what was swept"},
		"Context":       {"ignores the context"},
		"Reopen":        {"forgets on restart"},
		"Outage":        {"reads an outage as not found", "reads an outage as taken", "lists nothing in an outage", "gives an empty page in an outage"},
	})
}

func TestBrokenLeasersAreCaught(t *testing.T) {
	catches(t, leaserChecks, asLeaser, map[string][]string{
		"Race":     {"counts in the client", "reads, then adds"},
		"Large":    {"counts in floats"},
		"Refusals": {"leases nothing", "overflows"},
		"Context":  {"ignores the context"},
		"Reopen":   {"forgets on restart"},
		"Outage":   {"leases zero in an outage"},
	})
}
