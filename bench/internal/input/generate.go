package input

import (
	"math/rand/v2"
	"strings"
)

// Rand returns a generator that always gives the same numbers for a seed.
func Rand(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 1)) }

// Make returns item(0) to item(n-1).
func Make[T any](n int, item func(i int) T) []T {
	items := make([]T, n)
	for i := range items {
		items[i] = item(i)
	}
	return items
}

// Convert returns f of each item.
func Convert[T, U any](items []T, f func(T) U) []U {
	return Make(len(items), func(i int) U { return f(items[i]) })
}

// Indexes returns the numbers from 0 to n-1.
func Indexes(n int) []int { return Make(n, func(i int) int { return i }) }

// Even returns n numbers below limit, all equally likely.
func Even(n, limit int) []int {
	r := Rand(1)
	return Make(n, func(int) int { return r.IntN(limit) })
}

// Skewed returns n numbers below limit by Zipf's law, so that a few small ones
// make up most of them, as popular keys do in real traffic.
func Skewed(n, limit int) []int {
	zipf := rand.NewZipf(Rand(2), 1.01, 1, uint64(limit-1))
	return Make(n, func(int) int { return int(zipf.Uint64()) })
}

// Distinct returns the first n different values that draw gives.
func Distinct[T comparable](n int, seed uint64, draw func(*rand.Rand) T) []T {
	r, seen := Rand(seed), make(map[T]bool, n)
	return Make(n, func(int) T {
		for {
			if v := draw(r); !seen[v] {
				seen[v] = true
				return v
			}
		}
	})
}

// Sample returns up to n of the keys in random order. They are fresh copies, side
// by side as if just read, so that no comparison can stop at an equal pointer.
func Sample(keys []string, n int, seed uint64) []string {
	picked := Convert(Rand(seed).Perm(len(keys))[:min(n, len(keys))], func(i int) string { return keys[i] })
	text := strings.Join(picked, "")
	for i, key := range picked {
		picked[i], text = text[:len(key)], text[len(key):]
	}
	return picked
}

// Word makes up a word. It alternates consonants and vowels, and favours the common ones.
func Word(r *rand.Rand) string {
	start := r.IntN(2)
	return string(Make(3+r.IntN(6)+r.IntN(6), func(i int) byte {
		letters := [...]string{"tnsrhldcmfpgwbvkxjqz", "eaoiuy"}[(start+i)%2]
		return letters[min(r.IntN(len(letters)), r.IntN(len(letters)))]
	}))
}

// Mistype returns the word with one letter replaced.
func Mistype(word string) string {
	runes := []rune(word)
	runes[int(runes[0])%len(runes)] = 'a' + runes[len(runes)-1]%26
	return string(runes)
}
