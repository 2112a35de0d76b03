package trie

// Correct returns the best k words that are within maxEdits edits of word.
// That includes word itself, if it is present.
//
// An edit inserts, deletes or replaces one rune, or swaps two neighbours. No
// rune is edited twice: this is the optimal string alignment distance.
// maxEdits is capped at [MaxEdits]. If it is negative there are no results.
//
// The search visits only the prefixes that are within reach of the query, and
// allows a further edit only while it has fewer than k words. Each further edit
// multiplies the cost; two are enough for most typing.
func (d *Dict) Correct(word string, maxEdits, k int) []Suggestion {
	return d.fuzzy(word, maxEdits, k, false)
}

// CompleteFuzzy returns the best k words that start with something within
// maxEdits edits of prefix. A word's Edits are those of its nearest prefix, so
// exact completions come first. Edits, limits and costs are as for [Dict.Correct].
func (d *Dict) CompleteFuzzy(prefix string, maxEdits, k int) []Suggestion {
	return d.fuzzy(prefix, maxEdits, k, true)
}

// fuzzy searches once for each number of edits, starting from none.
func (d *Dict) fuzzy(query string, maxEdits, k int, completes bool) []Suggestion {
	s := fuzzySearch{automaton: newEditAutomaton(d.matchForm(query)), completes: completes}
	d.mu.RLock()
	defer d.mu.RUnlock()
	k = min(k, d.count)

	var found []Suggestion
	var nearer []*dictNode // the words of the round before, best first
	for edits := 0; edits <= min(maxEdits, MaxEdits) && len(found) < k; edits++ {
		s.automaton.allow(edits)
		s.visit(d.root[:], 0, 0, s.automaton.start())

		// A round meets the nearer words again, and in the same order.
		met := make([]*dictNode, 0, min(k, usualResults))
		for len(s.accepted) > 0 && len(found) < k {
			var n *dictNode
			n, s.accepted = s.accepted.next()
			met = append(met, n)
			if len(nearer) > 0 && nearer[0] == n {
				nearer = nearer[1:]
			} else {
				found = append(found, Suggestion{wordIn(n.key), n.weight, edits})
			}
		}
		nearer = met
	}
	return found
}

// A fuzzySearch walks a Dict and an editAutomaton together.
type fuzzySearch struct {
	automaton editAutomaton
	completes bool     // whether a prefix of a word may match
	accepted  frontier // subtrees in which every word matches
}

// visit searches the one node in at, whose edge starts at byte edge of its key.
// The state has read the key up to byte pos. That is before the edge if the
// tree forks inside a rune.
func (s *fuzzySearch) visit(at []dictNode, edge, pos int, state editState) {
	n, a := &at[0], &s.automaton
	for {
		if s.completes && a.accepts(state) {
			s.accepted = s.accepted.push(at)
			return
		}
		if pos == n.depth {
			break
		}
		var lead byte
		if i := uint(pos - edge); i < uint(len(n.edge)) {
			lead = n.edge[i]
		} else {
			lead = n.key[pos]
		}
		if lead == endOfMatch {
			if a.accepts(state) {
				s.accepted = s.accepted.push(at)
			}
			return
		}
		r, end := symbol(lead), pos+1
		if lead >= 0x80 {
			if end = pos + symbolLen(lead); end > n.depth {
				break
			}
			r = symbolOf(n.key[pos:end])
		}
		if state, pos = a.step(state, r), end; state.rows == 0 {
			return
		}
	}
	wanted := a.wanted(state, n.depth-pos)
	if wanted&n.firsts == 0 {
		return
	}
	for i := range n.children {
		if wanted&byteSetOf(n.children[i].edge[0]) != 0 {
			s.visit(n.children[i:i+1], n.depth, pos, state)
		}
	}
}
