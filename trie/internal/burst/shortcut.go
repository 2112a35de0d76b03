package burst

import "strings"

// Keys that are each a prefix of the next make a path with a branch for every
// byte, and a lookup would wait for memory at each. So a branch on a deep path
// has a shortcut to one further down, by way of the children with most keys.
//
// A shortcut goes one step or, if the next two are of equal length, one step and
// past both. Lengths thus run 1, 1, 3, 1, 1, 3, 7, and any branch on the path is
// a logarithmic number of moves away.

// deepPath is the fewest branches that a change must pass to leave shortcuts.
const deepPath = 24

// shortcutSuits reports whether the shortcut of b is on the path to key.
func (b *branch[V]) shortcutSuits(key string) bool {
	from := len(b.prefix)
	return len(key) > from && strings.HasPrefix(key[from:], b.shortcut.prefix[from:])
}

// link gives b its shortcut. Those of the branches below must be up to date.
func (b *branch[V]) link() {
	var next *branch[V]
	for _, c := range b.children {
		if c.branch != nil && (next == nil || c.branch.count > next.count) {
			next = c.branch
		}
	}
	b.shortcut, b.steps = next, 1
	if next == nil || next.shortcut == nil {
		return
	}
	if after := next.shortcut; after.shortcut != nil && after.steps == next.steps {
		b.shortcut, b.steps = after.shortcut, 1+next.steps+after.steps
	}
}

// linkPath links the branches from b down that a change to key has passed. It
// stops at one that is shared, since that has not changed.
func (b *branch[V]) linkPath(key string) {
	if next := b.children[b.index(key)].branch; next != nil && next.owner == b.owner {
		next.linkPath(key)
	}
	b.link()
}
