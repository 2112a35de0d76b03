package ranked

// A mirror holds a Tree's words under their forms reversed, so that a search
// can start from the end of a query.
//
// It is filled a little at a time, so that no call takes long. Meanwhile every
// change to the Tree is made to the mirror too.
type mirror[V any] struct {
	Tree[V]
	unfiled []string // prefixes in the Tree, whose words may yet be missing here
}

func appendMirrorKey(dst []byte, key string) []byte {
	form, word, tag := splitKey(key)
	return append(appendWord(appendReversed(dst, form), word), tag...)
}

func (m *mirror[V]) set(e *Entry[V]) {
	Set(&m.Tree, appendMirrorKey(make([]byte, 0, StackKey), e.Key), e.Weight, e.Value)
}

func (m *mirror[V]) delete(e *Entry[V]) {
	Delete(&m.Tree, appendMirrorKey(make([]byte, 0, StackKey), e.Key))
}

// Prepared reports whether the mirror is whole, so that Correct can use it.
func (t *Tree[V]) Prepared() bool {
	return t.mirror != nil && len(t.mirror.unfiled) == 0
}

// Prepare does a share of the work that makes Correct fast, for a tree of about
// the given size. Sixty-four calls do it all.
func (s *Shared[V]) Prepare(size int) {
	const calls, wordsInWrite = 64, 64
	for range size/(calls*wordsInWrite) + 1 {
		s.Write(func(t *Tree[V]) { t.file(wordsInWrite) })
	}
}

// file puts up to n more words in the mirror.
func (t *Tree[V]) file(n int) {
	if t.mirror == nil {
		t.mirror = &mirror[V]{unfiled: []string{""}}
	}
	m := t.mirror
	for n > 0 && len(m.unfiled) > 0 {
		last := len(m.unfiled) - 1
		at := under(t, m.unfiled[last])
		if m.unfiled = m.unfiled[:last]; at == nil {
			continue
		}
		if at[0].isLeaf() {
			m.set(&at[0].Entry)
			n--
		}
		for _, c := range at[0].children {
			m.unfiled = append(m.unfiled, c.Key[:at[0].depth+1])
		}
	}
	if len(m.unfiled) == 0 {
		m.unfiled = nil // or it would keep old keys alive
	}
}
