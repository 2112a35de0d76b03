package teddy

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// check compares the filter with its plain twin, and with a search for each
// pattern, on every prefix of text.
func check(t *testing.T, patterns []string, anyCase bool, text []byte) {
	t.Helper()
	lower := func(s []byte) []byte {
		s = bytes.Clone(s)
		for i, b := range s {
			if anyCase && 'A' <= b && b <= 'Z' {
				s[i] += 'a' - 'A'
			}
		}
		return s
	}
	f, lowered := New(patterns, anyCase), lower(text)
	for end := range len(text) + 1 {
		if n := end - f.window + 1; n > 0 && f.lastWindow(text[:end], n) != f.lastWindowPlain(text[:end], n) {
			t.Fatalf("the twins differ for %q in %q", patterns, text[:end])
		}
		ends := func(p string) bool { return bytes.HasSuffix(lowered[:end], lower([]byte(p))) }
		if last := f.Last(text[:end]); last > end || last < end && slices.ContainsFunc(patterns, ends) {
			t.Fatalf("Last is %d for %q in %q", last, patterns, text[:end])
		}
	}
}

func TestEveryAlignment(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	random := func(n int) []byte {
		b := make([]byte, n)
		for i := range b {
			b[i] = "abzABZ@`[{\x00\x80\xe1\xff"[rng.IntN(14)]
		}
		return b
	}
	for round := range 256 {
		shortest, text := []int{1, 3, 4, 5, 9, maxWindow, 40}[round%7], random(200)
		patterns := make([]string, 1+rng.IntN(MaxPatterns))
		for i := range patterns {
			patterns[i] = string(random(shortest + rng.IntN(4)))
		}
		copy(text[rng.IntN(150):], patterns[rng.IntN(len(patterns))])
		check(t, patterns, round >= 128, text[round%64:])
	}
}

func TestPassesOverOtherText(t *testing.T) {
	f := New([]string{"https://example.com/a", "https://example.org/key"}, false)
	others := strings.Repeat("https://example.net/b\nHTTPS://EXAMPLE.COM/A\n", 9)
	for text, want := range map[string]int{others: 0, "https://example.com/a" + others: 21} {
		if got := f.Last([]byte(text)); got != want {
			t.Errorf("Last is %d, want %d", got, want)
		}
	}
}

func FuzzFilter(f *testing.F) {
	f.Add("he,she,hers", []byte(strings.Repeat("the ushers ", 8)), false)
	f.Add("Sherlock,Watson", []byte("WATSON said"+strings.Repeat(" nothing", 9)), true)
	f.Fuzz(func(t *testing.T, list string, text []byte, anyCase bool) {
		if patterns := strings.Split(list, ","); !slices.Contains(patterns, "") && len(list)+len(text) < 500 {
			check(t, patterns, anyCase, text)
		}
	})
}
