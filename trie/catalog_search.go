package trie

import (
	"cmp"
	"iter"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/sysalgo/sysalgo/trie/internal/assign"
	"github.com/sysalgo/sysalgo/trie/internal/ranked"
)

const maxQueryBytes = 4096

// Search returns the best k items whose titles have the words of query, in any
// order. "janiero rio" finds "Rio de Janeiro".
//
// Each word of the query must match a different word of the title. The last may
// be the start of a word, unless the query ends in a space or punctuation. A word
// of 4 to 7 runes may have one edit, and a longer one two, counted as by
// [Dict.Correct]. A word of digits must be exact. So must a run of Chinese,
// Japanese or Thai, which matches wherever its characters stand together.
//
// Results come by fewest edits. Then come titles that have exactly the query's
// words, with no edit and no other word, and the rest of the order is that of
// [Result]. A query with no words matches every title. A query of more than 64
// words or 4,096 bytes matches none.
//
// If keep is not nil, Search returns only the items for which it returns true.
// It calls keep at most once for each item that matches. However long keep takes,
// no other call waits for it. It may use the Catalog or change it, and Search
// does not see the changes.
//
// Search reads the titles that have the query's rarest word, best first, until it has
// k. It allows a further edit only while it has fewer than k.
func (c *Catalog[K]) Search(query string, k int, keep func(K) bool) []Result[K] {
	if len(query) > maxQueryBytes {
		return nil
	}
	form := queryForm(query)
	words := strings.Fields(form)
	if len(words) > maxTitleWords {
		return nil
	}
	v := c.titles.Read()
	defer v.Done()
	s := titleSearch[K]{k: k, keep: keep, accents: accentsOf(query), hits: make([]titleHit[K], 0, usualResults)}

	exact, length := map[*item[K]]bool{}, len(words)
	for _, word := range words {
		length += len(word)
	}
	s.take(v.Permutations(words, lengthMark(length)), 0, func(e *ranked.Entry[*item[K]]) (int, bool) {
		exact[e.Value] = isWhole(e)
		return 0, isWhole(e)
	})

	q := newTitleQuery(words, !strings.HasSuffix(form, " "))
	for round := 0; round <= q.lastRound && len(s.hits) < k; round++ {
		q.allow(round)
		s.take(v.Candidates(q.terms), round, func(e *ranked.Entry[*item[K]]) (int, bool) {
			edits := 0
			if round > 0 || len(q.terms) > 1 { // else every candidate matches
				edits = q.edits(ranked.FormOf(e.Value.key))
			}
			// A title with more edits waits for the next round, if there is one.
			due := edits == round || round == q.lastRound && round < edits && edits < ranked.NoMatch
			return edits, due && !exact[e.Value]
		})
	}
	found := slices.Grow([]Result[K](nil), len(s.hits))
	for _, hit := range s.hits {
		found = append(found, result(hit.Entry, hit.Edits))
	}
	return found
}

// A titleSearch gathers the results of one call of Search.
type titleSearch[K comparable] struct {
	k       int
	keep    func(K) bool
	accents typedAccents
	hits    []titleHit[K]
}

type titleHit[K comparable] struct {
	ranked.Hit[*item[K]]
	missesAccents int
}

// take adds the best of the titles that match, until there are k hits. The titles
// come best first, and none has fewer edits than fewest.
func (s *titleSearch[K]) take(titles iter.Seq[*ranked.Entry[*item[K]]], fewest int, match func(*ranked.Entry[*item[K]]) (edits int, ok bool)) {
	if len(s.hits) >= s.k {
		return
	}
	first := len(s.hits)
	nearest, unbeatable := first, first // hits with the fewest edits, and those of them with the accents
	var leastWeight uint64
	for e := range titles {
		if e.Weight < leastWeight {
			break
		}
		edits, ok := match(e)
		if !ok || s.keep != nil && !s.keep(e.Value.id) {
			continue
		}
		hit := titleHit[K]{ranked.Hit[*item[K]]{Entry: e, Edits: edits}, s.accents.missedBy(e.Word())}
		if s.hits = append(s.hits, hit); edits > fewest {
			continue
		}
		if nearest++; nearest == s.k {
			leastWeight = e.Weight // only a tie that has the accents can still get in
		}
		if unbeatable += 1 - hit.missesAccents; unbeatable == s.k {
			break
		}
	}
	slices.SortStableFunc(s.hits[first:], func(a, b titleHit[K]) int {
		return cmp.Or(a.Edits-b.Edits, cmp.Compare(b.Weight, a.Weight), a.missesAccents-b.missesAccents)
	})
	s.hits = s.hits[:min(len(s.hits), s.k)]
}

// A titleQuery is the words of a query. It is searched in rounds, and in round n
// no word has more than n edits.
type titleQuery struct {
	terms     []ranked.Term
	lastRound int
	distances []int // from each term to each word of a title
}

func newTitleQuery(words []string, completes bool) titleQuery {
	if len(words) == 0 {
		words = []string{""} // which starts every title
	}
	q := titleQuery{terms: make([]ranked.Term, len(words))}
	for i, word := range words {
		q.terms[i] = ranked.Term{Form: word, Completes: completes && i == len(words)-1 || isRun(word)}
		q.lastRound = max(q.lastRound, editsAllowed(word))
	}
	return q
}

func isRun(word string) bool {
	r, size := utf8.DecodeRuneInString(word)
	return size > 0 && classOf(r) == unspacedRune
}

// editsAllowed is none for a short word, which one edit turns into too many others.
func editsAllowed(word string) int {
	const runesForEdit, most = 4, 2
	if isRun(word) || strings.TrimFunc(word, unicode.IsDigit) == "" {
		return 0
	}
	return min(utf8.RuneCountInString(word)/runesForEdit, most)
}

func (q *titleQuery) allow(round int) {
	for i := range q.terms {
		q.terms[i].Allow(min(round, editsAllowed(q.terms[i].Form)))
	}
}

// edits returns the fewest edits with which each term matches a different word of
// a title's form, or at least ranked.NoMatch.
func (q *titleQuery) edits(form string) int {
	var room [maxTitleWords]int
	starts := slices.AppendSeq(room[:0], wordStarts(form))
	if len(starts) < len(q.terms) {
		return ranked.NoMatch
	}
	q.distances = q.distances[:0]
	for i := range q.terms {
		for _, start := range starts {
			q.distances = append(q.distances, q.terms[i].Distance(form[start:]))
		}
		if slices.Min(q.distances[i*len(starts):]) == ranked.NoMatch {
			return ranked.NoMatch
		}
	}
	return assign.Cost(q.distances, len(starts))
}
