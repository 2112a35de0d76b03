package trie

import (
	"iter"
	"unicode"
)

// maxTitleWords bounds a title's nodes, and the times that a change reads it.
const maxTitleWords = 64

// wordStarts yields the offsets in a folded title from which it is found.
// The first is always 0.
func wordStarts(title string) iter.Seq[int] {
	return func(yield func(int) bool) {
		if !yield(0) {
			return
		}
		before, words := rune(0), 1
		for i, r := range title {
			if unicode.IsMark(r) {
				continue // it belongs to the character before it
			}
			if i > 0 && startsWord(before, r) {
				if words++; words > maxTitleWords || !yield(i) {
					return
				}
			}
			before = r
		}
	}
}

func startsWord(before, r rune) bool {
	if !isAlphanumeric(r) {
		return unicode.IsSpace(before) && !unicode.IsSpace(r)
	}
	return !isAlphanumeric(before) || isUnspaced(before) || isUnspaced(r)
}

func isAlphanumeric(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) }
