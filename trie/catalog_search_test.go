package trie

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode"

	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/internal/testenv/dataset"
)

const unmatched = 1000

// wordEdits applies the rules of Search to one word of a query, and the word that rest starts with.
func wordEdits(word, rest string, completes bool) int {
	if isRun(word) && strings.HasPrefix(rest, word) {
		return 0
	}
	titleWord, _, _ := strings.Cut(rest, " ")
	runes, allowed := []rune(word), 0
	edits, toPrefix := editTable(runes, []rune(titleWord))
	if completes {
		edits = toPrefix
	}
	switch {
	case isRun(word) || !slices.ContainsFunc(runes, func(r rune) bool { return !unicode.IsDigit(r) }):
	case len(runes) > 7:
		allowed = 2
	case len(runes) > 3:
		allowed = 1
	}
	if edits > allowed {
		return unmatched
	}
	return edits
}

// titleEdits tries every way to give each word one of the starts in a title's form.
func titleEdits(words []string, completes bool, form string, starts []int) int {
	if len(words) == 0 {
		return 0
	}
	least := unmatched
	for i, start := range starts {
		if edits := wordEdits(words[0], form[start:], completes && len(words) == 1); edits < least {
			least = min(least, edits+titleEdits(words[1:], completes, form, slices.Delete(slices.Clone(starts), i, i+1)))
		}
	}
	return least
}

// search compares Search with a scan of every item.
func (p *catalogPair) search(query string, k int, keep func(int) bool) {
	words, completes := strings.Fields(queryForm(query)), !strings.HasSuffix(queryForm(query), " ")
	sorted := slices.Sorted(slices.Values(words))
	var want []Result[int]
	inexact := map[int]int{}
	for _, r := range p.model {
		form := string(appendTitleForm(nil, r.Title))
		r.Edits = titleEdits(words, completes, form, slices.Collect(wordStarts(form)))
		if slices.Equal(sorted, slices.Sorted(strings.FieldsSeq(queryForm(r.Title)))) {
			r.Edits = 0
		} else {
			inexact[r.ID] = 1
		}
		if r.Edits < unmatched && (keep == nil || keep(r.ID)) {
			want = append(want, r)
		}
	}
	slices.SortStableFunc(want, func(a, b Result[int]) int {
		return cmp.Or(a.Edits-b.Edits, inexact[a.ID]-inexact[b.ID], compareResults(query, a, b))
	})
	want = want[:min(k, len(want))]

	asked, once := map[int]bool{}, keep
	if keep != nil {
		once = func(id int) bool {
			require.False(p.t, asked[id], "keep was asked twice")
			asked[id] = true
			return keep(id)
		}
	}
	if got := p.c.Search(query, k, once); !slices.Equal(got, want) {
		p.t.Fatalf("Search(%q, %d) = %v; want %v", query, k, got, want)
	}
}

// With many titles and few words, the terms must take several turns.
func TestSearchAmongCommonWords(t *testing.T) {
	words := []string{"de ", "san ", "santa ", "sante ", "maria ", "marianna ", "mariannas ", "1234 ", "1243 ", "東京", "京都 "}
	typed := append(words, "snata ", "mraianan ", "ma", "mraia", "s", "京")
	r, p := rand.New(rand.NewPCG(13, 14)), &catalogPair{t: t}
	for id := range 400 {
		p.set(id, joinRandom(r, words, 5), r.Uint64N(20))
	}
	for range rounds(150) {
		p.set(r.IntN(400), joinRandom(r, words, 5), r.Uint64N(20))
		p.search(joinRandom(r, typed, 4), 1+r.IntN(30), func(id int) bool { return id%2 == 0 })
	}
}

func titlesOf(found []Result[int]) string {
	var titles []string
	for _, r := range found {
		titles = append(titles, r.Title)
	}
	return strings.Join(titles, "|")
}

func TestWhatPeopleType(t *testing.T) {
	var c Catalog[int]
	for id, title := range strings.Split("Rio de Janeiro|Frankfurt am Main|New York|Saint-Denis|Apple iPhone 15|iPhone 150|"+
		"Baker's Dozen|Upper|Upland|Upside|Upload|Uptown|서울역|ラーメン|کتاب|har|hår|华为P60手机|C++|Room 1234", "|") {
		c.Set(id, title, 50)
	}
	c.Set(-1, "Up", 10)
	for query, want := range map[string]string{
		"saint denis": "Saint-Denis", "iphone 15 ": "Apple iPhone 15", " iphone": "Apple iPhone 15|iPhone 150",
		"baker’s": "Baker's Dozen", "서우": "서울역", "らーめん": "ラーメン", "كتاب": "کتاب",
		"hår": "hår|har", "har": "har|hår", "p60手": "华为P60手机", "c++": "C++", "为华": "", "1243": "",
	} {
		require.Equal(t, want, titlesOf(c.Search(query, 5, nil)), query)
		require.Equal(t, want, titlesOf(c.Complete(query, 0, 5)), query)
	}
	for query, want := range map[string]string{
		"rio janeiro": "Rio de Janeiro", "frankfurt main": "Frankfurt am Main", "yrok new": "New York",
		"up": "Up|Upland|Upload|Upper|Upside", "手机 华为": "华为P60手机", "farnkfrut": "Frankfurt am Main",
		"nwe york": "", "new new": "", "jan rio": "", "rio jan": "Rio de Janeiro", "rio jan ": "",
	} {
		require.Equal(t, want, titlesOf(c.Search(query, 5, nil)), query)
	}
	require.Equal(t, "hår", titlesOf(c.Search("HA\u030aR", 1, nil)))
	require.Equal(t, "hår", titlesOf(c.Complete("hå", 0, 1)))
}

func TestKeepMayUseTheCatalog(t *testing.T) {
	var c Catalog[int]
	for id := range 100 {
		c.Set(id, "red shoe", uint64(id))
	}
	found := c.Search("shoe", 100, func(id int) bool {
		_, ok := c.Get(id)
		c.Set(id+100, "blue shoe", 0)
		return ok && c.Delete(id) && len(c.Search("blue", 1, nil)) == 1
	})
	require.Len(t, found, 100)
	require.Empty(t, c.Search("red", 1, nil))
}

// The cost of a search is the titles that it reads.
func TestSearchReadsOnlyTheRarestWord(t *testing.T) {
	var c Catalog[int]
	for id := range 5000 {
		c.Set(id, fmt.Sprint("common case ", id%1000), uint64(id))
	}
	v := c.titles.Read()
	defer v.Done()
	q := newTitleQuery([]string{"common", "case", "17"}, false)
	require.Less(t, len(slices.Collect(v.Candidates(q.terms))), 100)

	c.Set(-1, "Case", 0)
	c.Set(-2, "phone case", 0)
	now := c.titles.Read()
	defer now.Done()
	require.Len(t, slices.Collect(now.Permutations([]string{"case"}, lengthMark(len("case ")))), 1)
}

func TestSearchLimits(t *testing.T) {
	var c Catalog[int]
	require.Nil(t, c.Search("", 5, nil))
	title := strings.Repeat("wordword ", maxTitleWords)
	c.Set(1, title+"beyond", 0)
	require.Len(t, c.Search(strings.Repeat("wodrwodr ", maxTitleWords), 5, nil), 1)
	require.Nil(t, c.Search(title+"b", 5, nil))
	require.Len(t, c.Search(strings.Repeat(" ", maxQueryBytes), 5, nil), 1)
	require.Nil(t, c.Search(strings.Repeat(" ", maxQueryBytes+1), 5, nil))
	require.Nil(t, c.Search("word", 0, nil))
	require.Nil(t, c.Search("word", -1, nil))
}

// Each query is a place's words in reverse, with two letters swapped in the longest.
func TestPlacesAreFound(t *testing.T) {
	if testing.Short() {
		t.Skip("it builds a large catalog")
	}
	rows, err := csv.NewReader(bytes.NewReader(dataset.Read(t, "geo/places.csv"))).ReadAll()
	require.NoError(t, err)
	rows = rows[1:]
	var c Catalog[int]
	for id, row := range rows {
		population, err := strconv.ParseUint(row[4], 10, 64)
		require.NoError(t, err)
		c.Set(id, row[0], population)
	}
	const queries = 2000
	r, found := rand.New(rand.NewPCG(15, 16)), 0
	for range queries {
		id := r.IntN(len(rows))
		words := strings.FieldsFunc(rows[id][0], isSeparator)
		slices.Reverse(words)
		longest := slices.Index(words, slices.MaxFunc(words, func(a, b string) int { return len(a) - len(b) }))
		if runes := []rune(words[longest]); len(runes) >= 4 {
			i := r.IntN(len(runes) - 1)
			runes[i], runes[i+1] = runes[i+1], runes[i]
			words[longest] = string(runes)
		}
		results := c.Search(strings.Join(words, " "), 10, func(other int) bool { return rows[other][1] == rows[id][1] })
		if slices.ContainsFunc(results, func(r Result[int]) bool { return r.ID == id }) {
			found++
		}
	}
	t.Logf("found %d of %d", found, queries)
	require.GreaterOrEqual(t, found, queries*98/100)
}
