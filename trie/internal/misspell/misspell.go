// Package misspell judges how likely it is that someone who meant one word
// typed another.
//
// It is a noisy-channel model. A cost is the negative logarithm of a
// probability, in tenths, so a slip that costs 10 more is e times as rare, and
// the costs of several slips add up.
package misspell

import (
	"math"
	"unicode"
	"unicode/utf8"
)

// The costs of slips. A letter can be left out or swapped in only one way, but
// added or replaced in as many ways as there are letters, so any one addition or
// replacement is rare unless something explains it.
const (
	swap = 50

	omitLetter = 50
	omitVowel  = 45 // an unstressed vowel is hardly heard
	omitSilent = 20 // nor is a double letter, an apostrophe or a hyphen

	addLetter  = 95
	addNearKey = 80 // one finger hits two keys
	addVowel   = 75 // vowels are often written in pairs, or are silent
	addDouble  = 45 // a key repeats, or the writer is unsure which letter is double

	replaceLetter  = 105
	replaceNearKey = 85
	replaceOther   = 80 // the average, for alphabets whose keys and sounds are not known here
	replaceVowel   = 65
	replaceSound   = 60

	wrongStart = 15 // on top of the slip, because people know how a word starts
)

// Rarity returns the cost of meaning a word of the given weight. Only
// differences between words matter, so weights may be on any scale.
func Rarity(weight uint64) float64 {
	const trust = 7 // less than 10, because common words are misspelt less often
	return -trust * math.Log1p(float64(weight))
}

// MaxEdits is the most edits that [Cost] may be given.
const MaxEdits = 4

// Cost returns the cost of the likeliest slips that turn meant into typed. The
// two are in lower case. It looks only at ways in which their letters stay within
// the given edits of each other's places, and so takes linear time.
func Cost(typed, meant []rune, edits int) int {
	// This is the usual table of edit distances, but only its last three rows, and
	// of those only a band along the diagonal. In the row for meant[:i], the cost
	// of typed[:j] is in column j-i+middle.
	const middle, never = MaxEdits + 1, math.MaxInt32 / 2
	if max(len(typed)-len(meant), len(meant)-len(typed)) > edits {
		return never
	}
	var rows [3][2*middle + 1]int
	twoUp, up, row := &rows[0], &rows[1], &rows[2]
	for i := 0; i <= len(meant); i++ {
		twoUp, up, row = up, row, twoUp
		for c := range row {
			row[c] = never
		}
		for j := max(i-edits, 0); j <= min(i+edits, len(typed)); j++ {
			c, cost := j-i+middle, never
			if i == 0 && j == 0 {
				cost = 0
			}
			if i > 0 && j > 0 {
				cost = up[c] + replacement(typed[j-1], meant[i-1])
			}
			if i > 1 && j > 1 && typed[j-1] == meant[i-2] && typed[j-2] == meant[i-1] {
				cost = min(cost, twoUp[c]+swap)
			}
			if i > 0 && up[c+1] < cost {
				cost = min(cost, up[c+1]+omission(meant, i-1))
			}
			if j > 0 && row[c-1] < cost {
				cost = min(cost, row[c-1]+addition(typed, j-1))
			}
			row[c] = cost
		}
	}
	cost := row[len(typed)-len(meant)+middle]
	if len(typed) > 0 && len(meant) > 0 && typed[0] != meant[0] {
		cost += wrongStart
	}
	return cost
}

func omission(meant []rune, i int) int {
	switch r := meant[i]; {
	case i > 0 && r == meant[i-1], unicode.IsPunct(r):
		return omitSilent
	case vowels.has(r):
		return omitVowel
	}
	return omitLetter
}

func addition(typed []rune, i int) int {
	switch r := typed[i]; {
	case i > 0 && r == typed[i-1]:
		return addDouble
	case vowels.has(r):
		return addVowel
	case i > 0 && nearKeys.has(r, typed[i-1]), i+1 < len(typed) && nearKeys.has(r, typed[i+1]):
		return addNearKey
	}
	return addLetter
}

func replacement(typed, meant rune) int {
	switch {
	case typed == meant:
		return 0
	case soundAlike.has(typed, meant):
		return replaceSound
	case vowels.has(typed) && vowels.has(meant):
		return replaceVowel
	case nearKeys.has(typed, meant):
		return replaceNearKey
	case max(typed, meant) >= utf8.RuneSelf:
		return replaceOther
	}
	return replaceLetter
}
