// Package triebench compares trie.Map with other ordered maps, and trie.Dict
// with other ways to complete and correct a word.
package triebench

import "github.com/sysalgo/sysalgo/bench/internal/measure"

// Suite holds the comparisons.
var Suite = measure.Suite{Name: "trie", Groups: []measure.Group{
	{Name: "words", Run: func(s *measure.Session) { raceReads(s, wordKeys(s)) }},
	{Name: "words-set", Run: func(s *measure.Session) { raceSet(s, wordKeys(s)) }},
	{Name: "urls", Run: func(s *measure.Session) { raceReads(s, urlKeys(s)) }},
	{Name: "urls-set", Run: func(s *measure.Session) { raceSet(s, urlKeys(s)) }},
	{Name: "dict", Run: raceDict},
	{Name: "correct", Run: raceCorrect},
	{Name: "correct-others", Run: raceOtherSpellers},
	{Name: "catalog", Run: raceCatalog},
	{Name: "map-growth", Run: mapGrowth},
	{Name: "dict-growth", Run: dictGrowth},
}}
