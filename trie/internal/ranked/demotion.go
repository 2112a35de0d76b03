package ranked

import "slices"

// A demotion is a change that deletes an entry or lowers its weight.
type demotion[V any] struct {
	Entry[V]   // as it was
	form, word string

	heir   string // the key that last took the entry's place as the best of a node
	shared int    // the bytes that the heir's word has in common with word, at its start
}

func (d *demotion[V]) start(e *Entry[V]) {
	d.Entry = *e
	d.form, d.word, _ = splitKey(e.Key)
}

// remove deletes the entry, which is below n and not its only one. The parent of
// n has the given depth.
func (d *demotion[V]) remove(n *node[V], from int) (s shift) {
	n.own()
	i := n.index(d.Key[n.depth])
	if c := &n.children[i]; c.isLeaf() {
		if n.children = slices.Delete(n.children, i, i+1); len(n.children) <= cap(n.children)/3 {
			n.children = slices.Clone(n.children)
		}
		if i == 0 {
			s, n.Entry = fell, n.children[0].Entry
		}
	} else if s = d.remove(c, int(n.depth)); s == fell {
		s = d.rerank(n, i)
	}
	if isRoot := n.depth == 0; len(n.children) == 1 && !isRoot {
		*n = n.children[0]
	}
	n.attach(from)
	return s
}

// rerank is [node.rerank] for child i of n, which had the entry as its best.
func (d *demotion[V]) rerank(n *node[V], i int) shift {
	if i == 0 && d.staysFirst(n) {
		n.Entry = n.children[0].Entry
		return fell
	}
	return n.rerank(i, fell)
}

// staysFirst reports whether the first child of n, which had the entry as its
// best, is sure to win a tie with the second. To compare their words at every
// node of a long path would cost the square of its length.
//
// Both words sort after the demoted one. So the second can come before the heir
// only if it starts with all that the heir shares with the demoted word.
func (d *demotion[V]) staysFirst(n *node[V]) bool {
	if len(n.children) == 1 || n.children[0].Weight != d.Weight || n.children[1].Weight != d.Weight {
		return false
	}
	if heir := &n.children[0]; heir.Key != d.heir {
		d.heir, d.shared = heir.Key, commonPrefixLen(heir.Word(), d.word)
	}
	fork := min(int(n.depth), len(d.form))
	_, second, _ := splitKeyFrom(n.children[1].Key, fork)
	return len(second) < d.shared || fork < d.shared && second[fork] != d.word[fork]
}
