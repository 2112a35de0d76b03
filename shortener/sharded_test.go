package shortener

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"
)

// A fleet is a set of stores, each named by one letter.
type fleet map[rune]*faultyStore

func (f fleet) shards(names string) []Shard {
	var shards []Shard
	for _, name := range names {
		if f[name] == nil {
			f[name] = &faultyStore{MemoryStore: NewMemoryStore()}
		}
		shards = append(shards, Shard{Name: string(name), Store: f[name]})
	}
	return shards
}

func (f fleet) open(t *testing.T, names string) *Shortener {
	t.Helper()
	store, err := OpenSharded(t.Context(), f.shards(names)...)
	require.NoError(t, err)
	return newShortener(t, store, Config{Strategy: MD5Codes()})
}

// records returns a copy of what each store holds, by its name and the code.
func (f fleet) records() map[string]Record {
	records := map[string]Record{}
	for name, store := range f {
		for code, r := range store.records {
			records[string(name)+" "+code] = r
		}
	}
	return records
}

// places returns the shard that holds each code, and requires that there is one.
func (f fleet) places(t *testing.T) map[string]rune {
	t.Helper()
	places := map[string]rune{}
	for name, store := range f {
		for code := range store.records {
			if _, twice := places[code]; twice {
				t.Fatalf("%q is in two shards", code)
			}
			if code != membersCode {
				places[code] = name
			}
		}
	}
	return places
}

func TestDeadShardIsAnError(t *testing.T) {
	for cause, kill := range map[error]func(*faultyStore){
		errDown:    func(s *faultyStore) { s.onRead, s.onWrite = always(fail), always(fail) },
		ErrMembers: func(s *faultyStore) { clear(s.records) },
	} {
		f := fleet{}
		s := f.open(t, "abc")
		links := shortenMany(t, s, 300)
		places := f.places(t)
		require.InDelta(t, 100, len(f['b'].records), 30)
		kill(f['b'])
		for _, link := range links {
			if places[link.Code] != 'b' {
				requireResolves(t, s, link)
				continue
			}
			requireFailure(t, resolveErr(t, s, link.Code), cause)
			_, err := s.Shorten(t.Context(), Request{URL: page, Alias: link.Code})
			requireFailure(t, err, cause)
			require.ErrorContains(t, err, `shard "b"`)
		}
		_, err := Copy(t.Context(), NewMemoryStore(), s.store)
		requireFailure(t, err, cause)
		_, err = OpenSharded(t.Context(), f.shards("abc")...)
		requireFailure(t, err, cause)
	}
}

func TestOtherMembersAreRefused(t *testing.T) {
	f := fleet{}
	links := shortenMany(t, f.open(t, "ab"), 20)
	heavier, crossed := f.shards("ab"), f.shards("ab")
	heavier[0].Weight = 2
	crossed[0].Store, crossed[1].Store = crossed[1].Store, crossed[0].Store
	for _, shards := range [][]Shard{f.shards("a"), f.shards("abc"), f.shards("ac"), heavier, crossed} {
		_, err := OpenSharded(t.Context(), shards...)
		require.ErrorIs(t, err, ErrMembers)
	}
	require.Empty(t, f['c'].records)
	requireResolves(t, f.open(t, "ba"), links...)
}

func TestServersStartTogether(t *testing.T) {
	for range 20 {
		shards, errs := fleet{}.shards("abcd"), make([]error, 4)
		together(4, func(i int) {
			var store *ShardedStore
			if store, errs[i] = OpenSharded(t.Context(), shards...); errs[i] == nil {
				errs[i] = store.Create(t.Context(), Record{Link: Link{Code: randomCode()}})
			}
		})
		require.Equal(t, make([]error, 4), errs)
	}
}

func TestBadShards(t *testing.T) {
	m := NewMemoryStore()
	for want, shards := range map[string][]Shard{
		"0 shards":         nil,
		"101 shards":       make([]Shard, MaxShards+1),
		`name "a b"`:       {{Name: "a b", Store: m}},
		`shard "a" is nil`: {{Name: "a"}},
		`are named "a"`:    {{Name: "a", Store: m}, {Name: "a", Store: m}},
		"NaN":              {{Name: "a", Store: m, Weight: math.NaN()}},
		"has the note":     {{Name: "a", Store: m}, {Name: "b", Store: m}},
	} {
		_, err := OpenSharded(t.Context(), shards...)
		require.ErrorContains(t, err, want)
	}
}

func TestGoldenPlacement(t *testing.T) {
	f := fleet{}
	s, owners := f.open(t, "abc"), ""
	for _, link := range shortenMany(t, s, 20) {
		owners += string(f.places(t)[link.Code])
	}
	require.Equal(t, "acacabcabcaccbbcacac", owners)
	require.Equal(t, "b 977e9bf993d7f17c a b c", f['b'].records[membersCode].URL)
}
