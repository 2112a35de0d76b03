// Package triebench races trie.Map against other ordered maps, and trie.Dict and
// trie.Catalog against other ways to complete and correct a word.
package triebench

import (
	"github.com/sysalgo/sysalgo/bench/internal/input"
	"github.com/sysalgo/sysalgo/bench/internal/measure"
)

// Suite holds the races.
var Suite = measure.Suite{Name: "trie", Groups: []measure.Group{
	{Name: "words", Run: func(s *measure.Session) { raceMaps(s, "words", manyWords(s), 3, 7) }},
	{Name: "urls", Run: func(s *measure.Session) { raceMaps(s, "urls", shopURLs(s), 43, 56) }},
	{Name: "dict", Run: dict},
	{Name: "packed", Run: func(s *measure.Session) { packed(s, input.English(s)) }},
	{Name: "catalog", Run: catalog},
}}

// mix adds an entry to an answer that depends on the order. It reads the key's
// last byte, so that a scan pays for fetching the keys that it yields.
func mix(sum uint64, key string, v int) uint64 {
	if key != "" {
		sum += uint64(key[len(key)-1])
	}
	return 3*sum + uint64(v)
}
