package trie

import (
	"bytes"
	"cmp"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
)

// rounds returns n, or an eighth of it under -short.
func rounds(n int) int {
	if testing.Short() {
		return n / 8
	}
	return n
}

// skipped reports whether a sweep leaves out its case i: under -short, four in five.
func skipped(i int) bool { return testing.Short() && i%5 != 0 }

// splitRunes is like []rune(s), but keeps invalid bytes distinct.
func splitRunes(s string) []rune {
	runes := make([]rune, 0, len(s))
	for s != "" {
		r, size := utf8.DecodeRuneInString(s)
		if r == utf8.RuneError && size == 1 {
			r = -rune(s[0])
		}
		runes, s = append(runes, r), s[size:]
	}
	return runes
}

// editTable fills in the whole table of optimal string alignment distances.
// It returns the distances from query to word and to its nearest prefix.
func editTable(query, word []rune) (whole, prefix int) {
	width := len(query) + 1
	d := make([]int, 0, 256)
	prefix = math.MaxInt
	for i := 0; i <= len(word); i++ {
		for j := range width {
			at, best := len(d), i+j
			if i > 0 && j > 0 {
				best = min(d[at-1], d[at-width], d[at-width-1]) + 1
				if word[i-1] == query[j-1] {
					best = min(best, d[at-width-1])
				}
				if i > 1 && j > 1 && word[i-1] == query[j-2] && word[i-2] == query[j-1] {
					best = min(best, d[at-2*width-2]+1)
				}
			}
			d = append(d, best)
		}
		prefix = min(prefix, d[len(d)-1])
	}
	return d[len(d)-1], prefix
}

// bestOf returns the first k of all that are within maxEdits.
func bestOf(all []Suggestion, maxEdits, k int) []Suggestion { return bestFor(nil, all, maxEdits, k) }

// bestFor is bestOf, for a query with accents.
func bestFor(accents typedAccents, all []Suggestion, maxEdits, k int) []Suggestion {
	var kept []Suggestion
	for _, s := range all {
		if s.Edits <= maxEdits {
			kept = append(kept, s)
		}
	}
	slices.SortFunc(kept, func(a, b Suggestion) int {
		return cmp.Or(a.Edits-b.Edits, cmp.Compare(b.Weight, a.Weight),
			accents.missedBy(a.Word)-accents.missedBy(b.Word), strings.Compare(a.Word, b.Word))
	})
	return kept[:min(k, len(kept))]
}

// dictPair does everything to a Dict and to a Go map, and compares them.
type dictPair struct {
	t     *testing.T
	d     *Dict
	fold  func(string) string
	model map[string]uint64
}

func newDictPair(t *testing.T, fold func(string) string) *dictPair {
	if fold == nil {
		return &dictPair{t, new(Dict), func(s string) string { return s }, map[string]uint64{}}
	}
	return &dictPair{t, NewDict(fold), fold, map[string]uint64{}}
}

func (p *dictPair) set(word string, weight uint64) {
	p.d.Set(word, weight)
	p.model[word] = weight
}

func (p *dictPair) delete(word string) {
	want, had := p.model[word]
	got, has := p.d.Weight(word)
	require.True(p.t, got == want && has == had, "Weight(%q)", word)
	require.Equal(p.t, had, p.d.Delete(word), "Delete(%q)", word)
	delete(p.model, word)
}

func (p *dictPair) query(query string, k int) {
	var whole, prefix []Suggestion
	for word, weight := range p.model {
		toWhole, toPrefix := editTable(splitRunes(p.fold(query)), splitRunes(p.fold(word)))
		whole = append(whole, Suggestion{word, weight, toWhole})
		prefix = append(prefix, Suggestion{word, weight, toPrefix})
	}
	var accents typedAccents
	if p.d.fold != nil && p.d.fold.form(query) != query {
		accents = accentsOf(query)
	}
	whole, prefix = bestFor(accents, whole, MaxEdits, k), bestFor(accents, prefix, MaxEdits, k)
	same := func(search string, edits int, got, best []Suggestion) {
		if want := bestFor(accents, best, edits, k); !slices.Equal(got, want) || (got == nil) != (want == nil) {
			p.t.Fatalf("%s(%q, %d, %d) = %v; want %v", search, query, edits, k, got, want)
		}
	}
	same("Complete", 0, p.d.Complete(query, k), prefix)
	for edits := range MaxEdits + 1 {
		same("Correct", edits, p.d.Correct(query, edits, k), whole)
		same("CompleteFuzzy", edits, p.d.CompleteFuzzy(query, edits, k), prefix)
	}
}

// reload saves the Dict and loads it again.
func (p *dictPair) reload() {
	_, err := p.d.ReadFrom(bytes.NewReader(saved(p.t, p.d)))
	require.NoError(p.t, err)
}

func (p *dictPair) check() {
	require.Equal(p.t, len(p.model), p.d.Len())
	require.Equal(p.t, p.model, maps.Collect(p.d.All()))
	var words []string
	for word := range p.d.All() {
		words = append(words, word)
	}
	require.Equal(p.t, slices.Sorted(maps.Keys(p.model)), words)
}

func TestDictAgainstModel(t *testing.T) {
	for name, c := range map[string]struct {
		parts []string
		fold  func(string) string
	}{
		"three letters":    {[]string{"a", "b", "c"}, nil},
		"every rune size":  {[]string{"a", "д", "е", "я", "中", "丰", "文", "😀", "😁"}, nil},
		"invalid UTF-8":    {[]string{"\xff", "\xfe", "\xd0", "\xb4", "\xed\xb3", "\ufffd", "\x00", ":", "1"}, nil},
		"lower case":       {[]string{"a", "A", "Д", "д", "İ", "1:"}, strings.ToLower},
		"Fold":             {[]string{"s", "ß", "é", "e\u0301", "Θ", "ς", "が", "か", "ｓ"}, Fold},
		"fold drops runes": {[]string{"a", "b", "-", "\xff"}, strings.NewReplacer("-", "").Replace},
		"fold adds runes":  {[]string{"a", "b"}, func(s string) string { return "b" + s }},
	} {
		t.Run(name, func(t *testing.T) {
			r, p := rand.New(rand.NewPCG(5, 6)), newDictPair(t, c.fold)
			steps := rounds(1200)
			for step := range steps {
				word := joinRandom(r, c.parts, 7)
				growing := step/(steps/4)%2 == 0
				switch op := r.IntN(100); {
				case op < 15:
					p.query(word, []int{1, 3, 10, math.MaxInt}[r.IntN(4)])
				case op < 16:
					p.check()
				case op < 17:
					p.reload()
					p.check()
				case op < 25:
					p.model[word] += 2
					require.Equal(t, p.model[word], p.d.Add(word, 2))
				case growing == (op < 92):
					p.set(word, r.Uint64N(4)<<(31*r.IntN(3)))
				case len(p.model) > 0 && op%4 > 0:
					p.delete(slices.Sorted(maps.Keys(p.model))[r.IntN(len(p.model))])
				default:
					p.delete(word)
				}
			}
			for word := range p.d.All() {
				p.delete(word)
			}
			p.check()
			p.query("", 1)
		})
	}
}

func FuzzDict(f *testing.F) {
	f.Add("the,then,-then,The,hte,eh", "teh")
	f.Add("дом,дым,\xd0,\xff:,中文", "дмо")
	f.Fuzz(func(t *testing.T, script, query string) {
		for _, fold := range []func(string) string{nil, strings.ToLower} {
			p := newDictPair(t, fold)
			for i, word := range strings.Split(script[:min(len(script), 500)], ",") {
				if word, ok := strings.CutPrefix(word, "-"); ok {
					p.delete(word)
				} else {
					p.set(word, uint64(i%3))
				}
			}
			p.check()
			p.query(query[:min(len(query), 100)], 5)
			for _, s := range p.d.T9(query, 5) {
				require.GreaterOrEqual(t, len(splitRunes(p.fold(s.Word))), len(query))
			}
		}
	})
}
