package trie

import (
	"cmp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/sysalgo/sysalgo/trie/internal/fold"
)

// typedAccents holds the words of a query that were typed with accents, in lower
// case. Searches ignore accents, but among equal results those that have them come first.
type typedAccents []string

func accentsOf(query string) (words typedAccents) {
	if fold.IsASCII(query) {
		return nil
	}
	for word := range strings.FieldsFuncSeq(lowerNFC(query), isSeparator) {
		if Fold(word) != word {
			words = append(words, word)
		}
	}
	return words
}

func lowerNFC(s string) string { return norm.NFC.String(strings.ToLower(s)) }

// missedBy returns 1 if text lacks any of the words, and otherwise 0.
func (words typedAccents) missedBy(text string) int {
	if len(words) == 0 {
		return 0
	}
	if fold.IsASCII(text) { // as most are, in a long run of ties
		return 1
	}
	text = lowerNFC(text)
	for _, word := range words {
		if !strings.Contains(text, word) {
			return 1
		}
	}
	return 0
}

// preferTyped returns search(k), except that among results of equal edits and
// weight, those that have the accents of the query come first. To find them, it
// asks for more results while the last still ties with the kth.
func preferTyped[R any](query string, k int, search func(k int) []R, describe func(R) Suggestion) []R {
	accents := accentsOf(query)
	if len(accents) == 0 || k <= 0 {
		return search(k)
	}
	type scored struct {
		Suggestion
		missed int
		result R
	}
	byRank := func(a, b scored) int { return cmp.Or(a.Edits-b.Edits, cmp.Compare(b.Weight, a.Weight)) }
	for n := max(k, k+1); ; n *= 4 { // k+1 may overflow
		found := search(n)
		all := make([]scored, len(found))
		for i, r := range found {
			s := describe(r)
			all[i] = scored{s, accents.missedBy(s.Word), r}
		}
		slices.SortStableFunc(all, func(a, b scored) int { return cmp.Or(byRank(a, b), a.missed-b.missed) })
		if len(all) < n || all[k-1].missed == 0 || byRank(all[k-1], all[n-1]) != 0 {
			found = found[:min(k, len(found))]
			for i := range found {
				found[i] = all[i].result
			}
			return found
		}
	}
}
