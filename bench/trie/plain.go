package triebench

import (
	"slices"

	"github.com/sysalgo/sysalgo/trie"
)

// A topList keeps the best k suggestions that it is offered, in order. Once it is
// full, most offers cost one comparison with the last.
type topList struct {
	k    int
	best []trie.Suggestion
}

func (t *topList) reset(k int) { t.k, t.best = k, t.best[:0] }

func (t *topList) full() bool { return len(t.best) == t.k }

func before(a, b trie.Suggestion) bool {
	switch {
	case a.Edits != b.Edits:
		return a.Edits < b.Edits
	case a.Weight != b.Weight:
		return a.Weight > b.Weight
	}
	return a.Word < b.Word
}

func (t *topList) offer(s trie.Suggestion) {
	i := len(t.best)
	for i > 0 && before(s, t.best[i-1]) {
		i--
	}
	if i < t.k {
		t.best = slices.Insert(t.best[:min(len(t.best), t.k-1)], i, s)
	}
}

// A ruler measures the distance between two strings of bytes.
type ruler struct{ rows []int }

// distance returns the optimal string alignment distance, or more than limit if
// it is more. It fills only the cells within limit of the diagonal.
func (r *ruler) distance(a, b string, limit int) int {
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for a != "" && b != "" && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	if gap := max(len(a)-len(b), len(b)-len(a)); gap > limit || a == "" || b == "" {
		return gap
	}
	n := len(b) + 2
	r.rows = slices.Grow(r.rows[:0], 3*n)[:3*n]
	older, old, row := r.rows[:n], r.rows[n:2*n], r.rows[2*n:]
	for j := range min(limit+2, n) {
		old[j] = j
	}
	for i := 1; i <= len(a); i++ {
		lo, hi := max(1, i-limit), min(len(b), i+limit)
		row[lo-1], row[hi+1] = i, limit+1
		least := i
		for j := lo; j <= hi; j++ {
			cost := old[j-1]
			if a[i-1] != b[j-1] {
				cost = min(cost, old[j], row[j-1]) + 1
				if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
					cost = min(cost, older[j-2]+1)
				}
			}
			row[j], least = cost, min(least, cost)
		}
		if least > limit {
			return least
		}
		older, old, row = old, row, older
	}
	return old[len(b)]
}
