// Package ranked is the tree of weighted words behind trie.Dict, trie.Packed and trie.Catalog.
//
// A [Tree] gives up the words that fit a query best first, without visiting
// the others. A [Shared] lets goroutines search one while another changes it.
// A [Packed] is one that never changes, in a few bytes a word.
package ranked

import "iter"

// A Tree holds entries by key. The zero Tree is empty.
// An entry that it hands out is good until the Tree changes.
type Tree[V any] struct {
	root    [1]node[V] // an array, because a search works on slices of siblings
	count   int
	reverse *reverseTree[V] // nil until Prepare is called
	source  source[V]       // nil unless the nodes are packed
}

// Len returns the number of entries.
func (t *Tree[V]) Len() int { return t.count }

// Find returns the entry with the given key, or nil.
func Find[V any, K Key](t *Tree[V], key K) *Entry[V] {
	if at := under(t, key); at != nil {
		return &at[0].Entry
	}
	return nil
}

// Set gives a key its weight. If the key is new, it gets the value v.
// A key over 4 GiB makes it panic, with nothing changed.
func Set[V any, K Key](t *Tree[V], key K, weight uint64, v V) {
	if uint64(len(key)) > maxKey {
		panic("trie: " + errLongKey.Error())
	}
	if _, isNew := put(&t.root[0], key, weight, v, new(demotion[V])); isNew {
		t.count++
	}
	if t.reverse != nil {
		t.reverse.set(Find(t, key))
	}
}

// Delete removes a key, and reports whether it was present.
func Delete[V any, K Key](t *Tree[V], key K) bool {
	e := Find(t, key)
	if e == nil {
		return false
	}
	if t.reverse != nil {
		t.reverse.delete(e)
	}
	if t.count--; t.count == 0 {
		*t = Tree[V]{}
	} else {
		var d demotion[V]
		d.start(e)
		d.remove(&t.root[0], 0)
	}
	return true
}

// under returns the one node that has below it every key with the given prefix, or nil.
func under[V any, K Key](t *Tree[V], prefix K) []node[V] {
	at := t.root[:]
	for n := &at[0]; int(n.depth) < len(prefix); n = &at[0] {
		i := n.index(prefix[n.depth])
		if i < 0 {
			return nil
		}
		at = n.children[i : i+1]
	}
	if t.count == 0 || at[0].Key[:len(prefix)] != string(prefix) { // the way down read only labels
		return nil
	}
	return at
}

// exact returns the one node that has below it every word whose form starts
// with the given one or, if whole is set, is that one. Otherwise it returns nil.
func (t *Tree[V]) exact(form string, whole bool) []node[V] {
	switch {
	case t.source != nil:
		return t.source.exact(form, whole)
	case whole:
		return under(t, append(append(make([]byte, 0, StackKey), form...), endOfForm))
	}
	return under(t, form)
}

// Word returns the word and the weight of an entry that a search of t found.
func (t *Tree[V]) Word(e *Entry[V]) (string, uint64) {
	if t.source != nil {
		return t.source.word(e.Weight)
	}
	return e.Word(), e.Weight
}

// All yields every entry: the children of each node in turn, best first.
func (t *Tree[V]) All() iter.Seq[*Entry[V]] {
	return func(yield func(*Entry[V]) bool) { walk(t.root[0].children, yield) }
}

// Clone returns a copy of t that shares no node with it.
func (t *Tree[V]) Clone() Tree[V] {
	return Tree[V]{root: [1]node[V](cloneNodes(t.root[:])), count: t.count}
}

// lazyCopy returns a copy of t that shares its nodes until they change.
// After that t may be read, but never changed.
func (t *Tree[V]) lazyCopy() Tree[V] {
	next := *t
	next.root[0].shared = true
	if t.reverse != nil {
		next.reverse = &reverseTree[V]{t.reverse.lazyCopy(), t.reverse.pending}
	}
	return next
}
