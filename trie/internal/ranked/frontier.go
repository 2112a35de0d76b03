package ranked

// A frontier holds the parts of a Tree that a search has yet to take words
// from, and gives up their words best first. It is a binary heap. Each item is
// a run of siblings, which are in rank order, so its first node speaks for it.
//
// Its methods return the new frontier, as append does, so that a small one can
// stay on the stack.
type frontier[V any] [][]node[V]

const stackFrontier = 48 // enough for about ten results

// best returns the first k words, as hits with no edits.
func (f frontier[V]) best(from source[V], hits []Hit[V], k int) []Hit[V] {
	f.drain(from, k, func(e *Entry[V]) bool {
		hits = append(hits, Hit[V]{e, 0})
		return true
	})
	return hits
}

// drain yields up to k words, best first. The keys of one word come out
// together, and it yields only the first.
func (f frontier[V]) drain(from source[V], k int, yield func(*Entry[V]) bool) {
	var last *Entry[V]
	for q := (quota{words: k}); len(f) > 0 && q.words > 0; f = f.pop(from, &q) {
		if e := &f[0][0].Entry; last == nil || last.outranks(e) {
			if last, q.words = e, q.words-1; !yield(e) || q.words == 0 {
				return
			}
		}
	}
}

// A quota is what a search still wants from a frontier.
type quota struct {
	words       int
	leastWeight uint64 // no lighter word can be among them
}

// pop removes the best word. The siblings on the way down to it take its place.
// If they come from a source, it unpacks only those that the quota has room for.
func (f frontier[V]) pop(from source[V], q *quota) frontier[V] {
	n := &f[0][0]
	if f[0] = f[0][1:]; len(f[0]) == 0 {
		last := len(f) - 1
		f[0], f = f[last], f[:last]
	}
	f.siftDown()
	for {
		children := n.children
		if from != nil && !n.isLeaf() {
			if children = from.firstChildren(n, *q); len(children) > q.words {
				q.leastWeight = children[q.words].Weight // these siblings alone could fill the quota
			}
		}
		if len(children) == 0 {
			return f
		}
		if n = &children[0]; len(children) > 1 {
			f = f.push(children[1:])
		}
	}
}

func (f frontier[V]) push(run []node[V]) frontier[V] {
	i := len(f)
	f = append(f, run)
	for ; i > 0 && run[0].outranks(&f[(i-1)/2][0].Entry); i = (i - 1) / 2 {
		f[i] = f[(i-1)/2]
	}
	f[i] = run
	return f
}

// siftDown moves the top of the heap down to its place.
func (f frontier[V]) siftDown() {
	for i, c := 0, 1; c < len(f); i, c = c, 2*c+1 {
		if c+1 < len(f) && f[c+1][0].outranks(&f[c][0].Entry) {
			c++
		}
		if !f[c][0].outranks(&f[i][0].Entry) {
			return
		}
		f[i], f[c] = f[c], f[i]
	}
}
