package shortener

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/sysalgo/sysalgo/consistent"
	"github.com/sysalgo/sysalgo/shortener/internal/cleanurl"
)

// MaxShards is the most shards in a [ShardedStore], or in one [Rebalance].
const MaxShards = 100

// ErrMembers means that the links were placed for a different set of shards than
// the one given. Call [Rebalance] to move them.
var ErrMembers = errors.New("shortener: the shards need a rebalance")

var errZeroSharded = errors.New("shortener: the zero ShardedStore is not usable; make one with OpenSharded")

// A Shard is one member of a [ShardedStore].
type Shard struct {
	// Name decides which codes the shard owns, so keep it when the shard's address
	// changes. It may have ASCII letters, digits, '-' and '_'.
	Name  string
	Store Store
	// Weight scales the shard's share of the codes. Zero means 1.
	Weight float64
}

// A ShardedStore is a [Store] and [Sweeper] that spreads records over other
// stores with a consistent hash ring.
// Make one with [OpenSharded]. Goroutines may share it.
//
// Each record is in one shard. If a shard is down, only its own codes give errors.
// Finding a link takes one call to its shard. A write or a miss takes a second
// call, which checks that the shard has not been wiped or rebalanced. If it has,
// the error is [ErrMembers], never "not found".
//
// It is not a [Leaser]. For [CounterCodes], lease from one of the shards.
type ShardedStore struct {
	ring   *consistent.Snapshot
	shards map[string]Store
	names  []string          // sorted
	notes  map[string]string // what each shard's note must say
}

// OpenSharded returns a store over the shards, which may be in any order and must
// all be up. If they are all empty, it writes a note of the members in each.
// Otherwise their notes must have exactly these names and weights, or the error
// is [ErrMembers].
func OpenSharded(ctx context.Context, shards ...Shard) (*ShardedStore, error) {
	s, err := newSharded(shards)
	if err != nil {
		return nil, err
	}
	if err := s.initNotes(ctx); err != nil {
		return nil, err
	}
	for _, name := range s.names {
		if err := s.checkNote(ctx, name); err != nil {
			return nil, err
		}
	}
	return s, nil
}

func newSharded(shards []Shard) (*ShardedStore, error) {
	stores, err := byName(shards)
	if err != nil {
		return nil, err
	}
	nodes := make([]consistent.Node, len(shards))
	for i, shard := range shards {
		nodes[i] = consistent.Node{Name: shard.Name, Weight: shard.Weight}
	}
	ring, err := consistent.New(consistent.Config{}, nodes...)
	if err != nil {
		return nil, fmt.Errorf("shortener: %w", err)
	}
	s := &ShardedStore{ring: ring.Snapshot(), shards: stores, names: slices.Sorted(maps.Keys(stores)), notes: map[string]string{}}
	state := fmt.Sprintf("%016x", s.ring.Fingerprint())
	for _, name := range s.names {
		s.notes[name] = noteText(name, state, s.names)
	}
	return s, nil
}

func byName(shards []Shard) (map[string]Store, error) {
	if len(shards) == 0 || len(shards) > MaxShards {
		return nil, fmt.Errorf("shortener: %d shards is outside 1 to %d", len(shards), MaxShards)
	}
	stores := map[string]Store{}
	for _, shard := range shards {
		switch {
		case !isCode(shard.Name):
			return nil, fmt.Errorf("shortener: shard name %s must be 1 to %d ASCII letters, digits, '-' or '_'", cleanurl.Quote(shard.Name), MaxCodeBytes)
		case shard.Store == nil:
			return nil, fmt.Errorf("shortener: the store of shard %q is nil", shard.Name)
		case stores[shard.Name] != nil:
			return nil, fmt.Errorf("shortener: two shards are named %q", shard.Name)
		}
		stores[shard.Name] = shard.Store
	}
	return stores, nil
}

func (s *ShardedStore) owner(code string) string {
	name, _ := s.ring.Get(code)
	return name
}

// Get returns the record from the shard that owns the code.
func (s *ShardedStore) Get(ctx context.Context, code string) (Record, error) {
	if s.ring == nil {
		return Record{}, errZeroSharded
	}
	name := s.owner(code)
	r, err := s.shards[name].Get(ctx, code)
	if errors.Is(err, ErrNotFound) || err == nil && r.isTombstone() {
		if err := s.checkNote(ctx, name); err != nil {
			return Record{}, err
		}
	}
	return r, inShard(name, err)
}

// Create adds r to the shard that owns its code.
func (s *ShardedStore) Create(ctx context.Context, r Record) error {
	return s.write(ctx, r, func(shard Store) error { return shard.Create(ctx, r) })
}

// Swap replaces the record in the shard that owns r's code.
func (s *ShardedStore) Swap(ctx context.Context, rev uint64, r Record) error {
	return s.write(ctx, r, func(shard Store) error { return shard.Swap(ctx, rev, r) })
}

func (s *ShardedStore) write(ctx context.Context, r Record, send func(Store) error) error {
	if s.ring == nil {
		return errZeroSharded
	}
	name := s.owner(r.Code)
	if err := s.checkNote(ctx, name); err != nil {
		return err
	}
	return inShard(name, send(s.shards[name]))
}

// belongs reports whether r is a link in its place, and so neither the shard's
// note nor something that a rebalance left behind.
func (s *ShardedStore) belongs(name string, r Record) bool {
	return r.Code != membersCode && s.owner(r.Code) == name
}

// All yields the records of each shard in turn, in order of name. One that
// fails does not stop the others.
func (s *ShardedStore) All(ctx context.Context) iter.Seq2[Record, error] {
	return func(yield func(Record, error) bool) {
		var failures error
		if s.ring == nil {
			failures = errZeroSharded
		}
		for _, name := range s.names {
			var failure error
			for r, err := range s.shards[name].All(ctx) {
				if failure = inShard(name, err); failure != nil {
					break
				}
				if s.belongs(name, r) && !yield(r, nil) {
					return
				}
			}
			if failure == nil {
				failure = s.checkNote(ctx, name)
			}
			failures = errors.Join(failures, failure)
		}
		if failures != nil {
			yield(Record{}, failures)
		}
	}
}

// List asks all the shards at once for n records each, and keeps the first n.
// It fails if any shard does, since the list would have a gap.
func (s *ShardedStore) List(ctx context.Context, owner string, after Link, n int) ([]Record, error) {
	if s.ring == nil {
		return nil, errZeroSharded
	}
	if n <= 0 {
		return nil, nil
	}
	pages, errs := make([][]Record, len(s.names)), make([]error, len(s.names))
	var wg sync.WaitGroup
	for i, name := range s.names {
		wg.Go(func() {
			page, err := listWhere(ctx, s.shards[name], owner, after, n, func(r Record) bool { return s.belongs(name, r) })
			pages[i], errs[i] = page, cmp.Or(inShard(name, err), s.checkNote(ctx, name))
		})
	}
	wg.Wait()
	if err := errors.Join(errs...); err != nil {
		return nil, err
	}
	all := slices.Concat(pages...)
	slices.SortFunc(all, func(a, b Record) int { return cmp.Or(b.Created.Compare(a.Created), cmp.Compare(b.Code, a.Code)) })
	return slices.Clone(all[:min(n, len(all))]), nil
}

// Sweep sweeps each shard that is a [Sweeper]. One that fails does not stop
// the others.
func (s *ShardedStore) Sweep(ctx context.Context, now time.Time) (dropped int, err error) {
	if s.ring == nil {
		return 0, errZeroSharded
	}
	for _, name := range s.names {
		n, failure := sweep(ctx, s.shards[name], now)
		dropped, err = dropped+n, errors.Join(err, inShard(name, failure))
	}
	return dropped, err
}

func inShard(name string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("shard %q: %w", name, err)
}
