package trie

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
)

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
func bestOf(all []Suggestion, maxEdits, k int) []Suggestion {
	var kept []Suggestion
	for _, s := range all {
		if s.Edits <= maxEdits {
			kept = append(kept, s)
		}
	}
	slices.SortFunc(kept, func(a, b Suggestion) int {
		return cmp.Or(a.Edits-b.Edits, cmp.Compare(b.Weight, a.Weight), strings.Compare(a.Word, b.Word))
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
	require.Equal(p.t, bestOf(prefix, 0, k), p.d.Complete(query, k), "Complete(%q, %d)", query, k)
	for edits := range MaxEdits + 1 {
		require.Equal(p.t, bestOf(whole, edits, k), p.d.Correct(query, edits, k), "Correct(%q, %d, %d)", query, edits, k)
		require.Equal(p.t, bestOf(prefix, edits, k), p.d.CompleteFuzzy(query, edits, k), "CompleteFuzzy(%q, %d, %d)", query, edits, k)
	}
}

func (p *dictPair) check() {
	require.Equal(p.t, len(p.model), p.d.Len())
	require.Equal(p.t, p.model, maps.Collect(p.d.All()))
	var words []string
	for word := range p.d.All() {
		words = append(words, word)
	}
	require.Equal(p.t, slices.Sorted(maps.Keys(p.model)), words)
	checkDictNode(p.t, &p.d.root[0])
}

// checkDictNode checks what the comment on dictNode promises.
func checkDictNode(t *testing.T, n *dictNode) {
	var firsts byteSet
	for i := range n.children {
		c := &n.children[i]
		firsts |= byteSetOf(c.first)
		switch {
		case c.key[:n.depth] != n.key[:n.depth] || c.first != c.key[n.depth] || n.index(c.first) != i:
			t.Fatalf("%q is misplaced", c.key)
		case i == 0 && (c.key != n.key || c.word != n.word || c.weight != n.weight), i > 0 && !n.children[i-1].outranks(c):
			t.Fatalf("%q is misranked", c.key)
		case len(c.children) == 1:
			t.Fatalf("%q does not fork", c.key[:c.depth])
		}
		checkDictNode(t, c)
	}
	if firsts != n.firsts {
		t.Fatalf("%q has the wrong first bytes", n.key[:n.depth])
	}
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
		"fold drops runes": {[]string{"a", "b", "-", "\xff"}, strings.NewReplacer("-", "").Replace},
		"fold adds runes":  {[]string{"a", "b"}, func(s string) string { return "b" + s }},
	} {
		t.Run(name, func(t *testing.T) {
			r, p := rand.New(rand.NewPCG(5, 6)), newDictPair(t, c.fold)
			for step := range 1200 {
				word := joinRandom(r, c.parts, 7)
				growing := step/300%2 == 0
				switch op := r.IntN(100); {
				case op < 15:
					p.query(word, []int{1, 3, 10, math.MaxInt}[r.IntN(4)])
				case op < 17:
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
			require.Zero(t, p.d.root[0])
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
				require.Len(t, splitRunes(p.fold(s.Word)), len(query))
			}
		}
	})
}

func suggested(list []Suggestion) string {
	var words []string
	for _, s := range list {
		words = append(words, s.Word)
	}
	return strings.Join(words, ",")
}

func TestDictRankingFollowsChanges(t *testing.T) {
	var d Dict
	d.Set("car", 1<<32+1)
	d.Set("cart", 1<<33)
	d.Set("cat", 1<<32-1)
	require.Equal(t, "cart,car,cat", suggested(d.Complete("ca", 3)))
	d.Set("cart", 2)
	require.Equal(t, "car,cat,cart", suggested(d.Complete("ca", 3)))
	d.Delete("car")
	require.Equal(t, "cat", suggested(d.Complete("ca", 1)))
	require.Equal(t, uint64(math.MaxUint64), d.Add("cart", math.MaxUint64-1))
	require.Equal(t, "cart,cat", suggested(d.Complete("", 3)))
}

func TestDictFold(t *testing.T) {
	d := NewDict(strings.ToLower)
	d.Set("York", 1)
	d.Clear()
	require.Zero(t, d.Len())
	d.Set("New York", 8)
	d.Set("new york", 1)
	require.Equal(t, "New York,new york", suggested(d.Complete("NEW y", 5)))
	require.False(t, d.Delete("NEW YORK"))
	for word := range d.All() {
		require.Equal(t, "New York", word)
		break
	}
}

func TestDictLimits(t *testing.T) {
	var d Dict
	d.Set("abcd", 1)
	d.Set("abcde", 2)
	for _, k := range []int{0, -1, math.MinInt} {
		require.Nil(t, d.Complete("a", k))
		require.Nil(t, d.CompleteFuzzy("a", 1, k))
		require.Nil(t, d.Correct("abcd", 1, k))
		require.Nil(t, d.T9("2223", k))
	}
	require.Nil(t, d.Correct("abcd", -1, 5))
	require.Equal(t, []Suggestion{{"abcd", 1, MaxEdits}}, d.Correct("", math.MaxInt, math.MaxInt))
}

func TestDictHugeWord(t *testing.T) {
	var d Dict
	huge := strings.Repeat("ab", 1<<19)
	d.Set(huge, 1)
	d.Set("ab", 2)
	got := d.Correct("ba"+huge[2:]+"c", 2, 5)
	require.True(t, slices.Equal([]Suggestion{{huge, 1, 2}}, got))
	require.Len(t, d.T9(strings.Repeat("2", len(huge)), 5), 1)
}

func TestDictGivesMemoryBack(t *testing.T) {
	base := heapInUse()
	var d Dict
	text := strings.Repeat("abcdefg", 1<<20)
	d.Set(text[:5], 0)
	for i := range 20000 {
		d.Set(fmt.Sprint(i), uint64(i))
	}
	for word, weight := range d.All() {
		if weight%100 != 0 {
			d.Delete(word)
		}
	}
	require.Less(t, heapInUse()-base, int64(200_000))
	runtime.KeepAlive(&d)
}

func TestDictAllocations(t *testing.T) {
	var d Dict
	for i := range 1000 {
		d.Set(fmt.Sprint(i), uint64(i*i%97))
	}
	require.Zero(t, testing.AllocsPerRun(5, func() {
		d.Add("123", 1)
		d.Weight("124")
	}))
	require.Equal(t, 1.0, testing.AllocsPerRun(5, func() { d.Complete("1", 10) }))
}

func TestDictSharedByGoroutines(t *testing.T) {
	var d Dict
	var wg sync.WaitGroup
	for g := range 4 {
		wg.Go(func() {
			for i := range 200 {
				own := fmt.Sprint("hot", g, i)
				d.Add("hot", 1)
				d.Set(own, 0)
				for _, got := range [][]Suggestion{d.Complete("h", 1), d.CompleteFuzzy("x", 1, 1), d.Correct("hto", 1, 1), d.T9("468", 1)} {
					if suggested(got) != "hot" {
						t.Errorf("got %v; want hot", got)
					}
				}
				d.Delete(own)
			}
		})
	}
	wg.Wait()
	require.Equal(t, map[string]uint64{"hot": 800}, maps.Collect(d.All()))
}
