package ranked

import "unicode/utf8"

// A Keypad returns the digit that types a rune, or one of the constants below.
type Keypad func(rune) byte

const (
	// NoKey is for a rune that cannot be typed.
	NoKey = iota
	// NoPress is for a rune that comes free with the one before.
	NoPress
)

// Dial returns the best k words whose forms the digits spell.
func (t *Tree[V]) Dial(room []Hit[V], digits string, pad Keypad, k int) []Hit[V] {
	return dial(nil, t.root[:], 0, digits, pad).best(room, k)
}

// dial adds to f the words that digits spell from byte pos onwards, at or below
// the one node in at.
func dial[V any](f frontier[V], at []node[V], pos int, digits string, pad Keypad) frontier[V] {
	n := &at[0]
	for pos < int(n.depth) {
		if n.Key[pos] == endOfForm {
			if digits == "" {
				return f.push(at)
			}
			return f
		}
		end := pos + symbolLen(n.Key[pos])
		if end > int(n.depth) {
			break // the tree forks inside this rune
		}
		r, _ := utf8.DecodeRuneInString(n.Key[pos:end])
		switch key := pad(r); {
		case key == NoPress:
		case key == NoKey || digits == "" || key != digits[0]:
			return f
		default:
			digits = digits[1:]
		}
		pos = end
	}
	for i := range n.children {
		if c := n.children[i].label; c >= utf8.RuneSelf || digits != "" && pad(rune(c)) == digits[0] {
			f = dial(f, n.children[i:i+1], pos, digits, pad)
		}
	}
	return f
}
