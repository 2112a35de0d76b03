package misspell

import "strings"

var (
	vowels     = setOf("aeiouy")
	soundAlike = pairsIn("ckq cszx cst gj fv bp dt mn uw iy")
	// Each group is three keys of a QWERTY keyboard that touch one another.
	nearKeys = pairsIn("qwa was wes esd erd rdf rtf tfg tyg ygh yuh uhj uij ijk iok okl opl " +
		"asz szx sdx dxc dfc fcv fgv gvb ghb hbn hjn jnm jkm")
)

// A letterSet has a bit for each letter from a to z.
type letterSet uint32

func setOf(letters string) (set letterSet) {
	for _, r := range letters {
		set |= 1 << (r - 'a')
	}
	return set
}

func (s letterSet) has(r rune) bool { return s>>uint32(r-'a')&1 != 0 }

// A pairSet holds the partners of each letter from a to z.
type pairSet [26]letterSet

// pairsIn pairs the letters within each of the groups, which have spaces between them.
func pairsIn(groups string) (pairs pairSet) {
	for group := range strings.FieldsSeq(groups) {
		for _, r := range group {
			pairs[r-'a'] |= setOf(group)
		}
	}
	return pairs
}

func (p *pairSet) has(a, b rune) bool { return 'a' <= a && a <= 'z' && p[a-'a'].has(b) }
