package ranked

import (
	"encoding/binary"
	"unicode/utf8"
)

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
	d := dialing[V]{source: t.source, pad: pad}
	d.branch(&t.root[0], digits, partRune{})
	return d.found.best(t.source, room, k)
}

// A dialing is a search for the words that some digits spell.
type dialing[V any] struct {
	source source[V]
	pad    Keypad
	found  frontier[V]
}

// branch searches the children of n for the digits that are left.
func (d *dialing[V]) branch(n *node[V], digits string, part partRune) {
	children := n.children
	if d.source != nil {
		children = d.source.children(n, everyByte, requirement{lengths: everyLength}, 0)
	}
	for i := range children {
		if c := children[i].label; c >= utf8.RuneSelf || digits != "" && d.pad(rune(c)) == digits[0] {
			d.visit(children[i:i+1], n.depth, digits, part)
		}
	}
}

// visit follows the edge to the one node in at, whose parent has the given depth.
func (d *dialing[V]) visit(at []node[V], from uint32, digits string, part partRune) {
	n := &at[0]
	var edge string
	if d.source != nil {
		edge = d.source.edge(n)
	} else {
		edge = n.edge(from)
	}
	for c := n.label; c != endOfForm; c, edge = edge[0], edge[1:] {
		if part = part.with(c); part.isWhole() {
			r, _ := utf8.DecodeRune(binary.LittleEndian.AppendUint32(make([]byte, 0, utf8.UTFMax), uint32(part.symbol)))
			switch key := d.pad(r); {
			case key == NoPress:
			case key == NoKey || digits == "" || key != digits[0]:
				return
			default:
				digits = digits[1:]
			}
			part = partRune{}
		}
		if edge == "" {
			d.branch(n, digits, part)
			return
		}
	}
	if digits == "" {
		d.found = d.found.push(at)
	}
}
