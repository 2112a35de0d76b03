package ranked

// A reverseTree holds a Tree's words under their forms reversed, so that a search
// can start from the end of a query.
//
// It is filled a little at a time, so that no call takes long. Meanwhile every
// change to the Tree is made to the reverse tree too.
type reverseTree[V any] struct {
	Tree[V]
	pending []string // prefixes in the Tree, whose words may yet be missing here
}

func appendReverseKey(dst []byte, key string) []byte {
	form, word, tag := splitKey(key)
	return append(appendWord(appendReversed(dst, form), word), tag...)
}

func (m *reverseTree[V]) set(e *Entry[V]) {
	Set(&m.Tree, appendReverseKey(make([]byte, 0, StackKey), e.Key), e.Weight, e.Value)
}

func (m *reverseTree[V]) delete(e *Entry[V]) {
	Delete(&m.Tree, appendReverseKey(make([]byte, 0, StackKey), e.Key))
}

// Prepared reports whether the reverse tree is whole, so that Search can use it.
func (t *Tree[V]) Prepared() bool {
	return t.reverse != nil && len(t.reverse.pending) == 0
}

// Prepare does a share of the work that makes corrections fast, for a tree of about
// the given size. Sixty-four calls do it all.
func (s *Shared[V]) Prepare(size int) {
	const calls, wordsInWrite = 64, 64
	for range size/(calls*wordsInWrite) + 1 {
		s.Write(func(t *Tree[V]) { t.fillReverse(wordsInWrite) })
	}
}

// fillReverse puts up to n more words in the reverse tree.
func (t *Tree[V]) fillReverse(n int) {
	if t.reverse == nil {
		t.reverse = &reverseTree[V]{pending: []string{""}}
	}
	m := t.reverse
	for n > 0 && len(m.pending) > 0 {
		last := len(m.pending) - 1
		at := under(t, m.pending[last])
		if m.pending = m.pending[:last]; at == nil {
			continue
		}
		if at[0].isLeaf() {
			m.set(&at[0].Entry)
			n--
		}
		for _, c := range at[0].children {
			m.pending = append(m.pending, c.Key[:at[0].depth+1])
		}
	}
	if len(m.pending) == 0 {
		m.pending = nil // or it would keep old keys alive
	}
}
