// Package input gives the races their input: the public data in SYSALGO_DATA, or
// seeded data of the same kind without it.
package input

import (
	"encoding/csv"
	"math/rand/v2"
	"os"
	"strconv"
	"strings"

	"github.com/sysalgo/sysalgo/bench/internal/measure"
	"github.com/sysalgo/sysalgo/internal/testenv/dataset"
	"github.com/sysalgo/sysalgo/trie"
)

// Read returns a file of the public data. It reports false if SYSALGO_DATA is not set.
func Read(name string) (string, bool) {
	path, ok := dataset.Path(name)
	if !ok {
		return "", false
	}
	return strings.TrimPrefix(string(measure.Must(os.ReadFile(path))), "\ufeff"), true
}

// English returns 82,834 words with their counts, the commonest first.
func English(s *measure.Session) []trie.Suggestion {
	n := s.Size(82_834, 3000)
	text, ok := Read("words/english.txt")
	if !ok {
		words := Distinct(n, 1, Word)
		return Make(n, func(i int) trie.Suggestion { return trie.Suggestion{Word: words[i], Weight: uint64(1e9 / (i + 1))} })
	}
	fields := strings.Fields(text)
	return Make(n, func(i int) trie.Suggestion {
		return trie.Suggestion{Word: fields[2*i], Weight: measure.Must(strconv.ParseUint(fields[2*i+1], 10, 64))}
	})
}

// Words returns the words of [English] without their counts.
func Words(s *measure.Session) []string {
	return Convert(English(s), func(w trie.Suggestion) string { return w.Word })
}

// Typos returns 1,000 mistyped words.
func Typos(s *measure.Session) []string {
	n := s.Size(1000, 50)
	text, ok := Read("words/typos.txt")
	if !ok {
		return Convert(Sample(Words(s), n, 1), Mistype)
	}
	return Convert(strings.Split(text, "\n")[:n], func(line string) string { return strings.Fields(line)[0] })
}

// Prose returns about 600 kB of text.
func Prose(s *measure.Session) string {
	text, ok := Read("words/sherlock.txt")
	if !ok {
		words := Words(s)
		text = strings.Join(Convert(Skewed(70_000, len(words)), func(i int) string { return words[i] }), " ")
	}
	return text[:s.Size(len(text), 20_000)]
}

// URLs returns about 10,000 URLs in random order.
func URLs() []string {
	text, ok := Read("urls/real.txt")
	if !ok {
		return Distinct(10_000, 1, func(r *rand.Rand) string {
			return "https://www." + Word(r) + ".example/articles/" + Word(r) + "-" + Word(r)
		})
	}
	urls := strings.Fields(text)
	return Sample(urls, len(urls), 1)
}

// A Place is a town.
type Place struct {
	Name       string
	Lat, Lon   float64
	Population uint64
}

// Places returns 155,210 towns.
func Places(s *measure.Session) []Place {
	n := s.Size(155_210, 3000)
	text, ok := Read("geo/places.csv")
	if !ok {
		r := Rand(1)
		return Make(n, func(i int) Place {
			region := Rand(uint64(i % 300))
			lat, lon := region.Float64()*110-45+2*r.NormFloat64(), region.Float64()*320-160+2*r.NormFloat64()
			return Place{"San " + strings.ReplaceAll(Word(r), "u", "ü"), lat, lon, uint64(1e7 / (i + 1))}
		})
	}
	rows := csv.NewReader(strings.NewReader(text))
	measure.Must(rows.Read()) // the header
	number := func(field string) float64 { return measure.Must(strconv.ParseFloat(field, 64)) }
	return Make(n, func(int) Place {
		row := measure.Must(rows.Read())
		return Place{row[0], number(row[2]), number(row[3]), uint64(number(row[4]))}
	})
}
