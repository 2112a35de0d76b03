package trie

// A frontier holds the parts of a Dict that a search has yet to take words
// from, and gives up their words best first. It is a binary heap. Each item is
// a run of siblings, which are in rank order, so its first node speaks for it.
//
// Its methods return the new frontier, as append does, so that a small one can
// stay on the stack.
type frontier [][]dictNode

const (
	stackFrontier = 48 // enough for about ten results
	usualResults  = 16 // room for more than this is allocated only as they come
)

// best returns the first k words.
func (f frontier) best(k int) []Suggestion {
	if len(f) == 0 || k <= 0 {
		return nil
	}
	found := make([]Suggestion, 0, min(k, usualResults))
	for len(f) > 0 && len(found) < k {
		var n *dictNode
		n, f = f.next()
		found = append(found, Suggestion{Word: wordIn(n.key), Weight: n.weight})
	}
	return found
}

// next removes the best word and returns its leaf. The siblings that it passes
// on the way down take its place.
func (f frontier) next() (*dictNode, frontier) {
	n := &f[0][0]
	if f[0] = f[0][1:]; len(f[0]) == 0 {
		last := len(f) - 1
		f[0], f = f[last], f[:last]
	}
	f.sink()
	for ; len(n.children) > 0; n = &n.children[0] {
		if len(n.children) > 1 {
			f = f.push(n.children[1:])
		}
	}
	return n, f
}

func (f frontier) push(run []dictNode) frontier {
	i := len(f)
	f = append(f, run)
	for ; i > 0 && run[0].outranks(&f[(i-1)/2][0]); i = (i - 1) / 2 {
		f[i] = f[(i-1)/2]
	}
	f[i] = run
	return f
}

// sink moves the top of the heap down to its place.
func (f frontier) sink() {
	for i, c := 0, 1; c < len(f); i, c = c, 2*c+1 {
		if c+1 < len(f) && f[c+1][0].outranks(&f[c][0]) {
			c++
		}
		if !f[c][0].outranks(&f[i][0]) {
			return
		}
		f[i], f[c] = f[c], f[i]
	}
}
