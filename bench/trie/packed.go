package triebench

import (
	"bytes"
	"errors"
	"hash/crc32"

	"github.com/blevesearch/vellum"
	"github.com/blevesearch/vellum/levenshtein"

	"github.com/sysalgo/sysalgo/bench/internal/input"
	"github.com/sysalgo/sysalgo/bench/internal/measure"
	"github.com/sysalgo/sysalgo/trie"
)

const vellumName, dictName = "blevesearch/vellum", "a Dict"

func packVellum(s *measure.Session, d *trie.Dict) []byte {
	var file bytes.Buffer
	builder := measure.Must(vellum.New(&file, nil))
	for word, weight := range d.All() {
		s.Check(builder.Insert([]byte(word), weight))
	}
	s.Check(builder.Close())
	return file.Bytes()
}

// vellumCorrects returns a search for the best k words within two edits. Like
// ours, it allows a further edit only while it has too few words.
func vellumCorrects(s *measure.Session, fst *vellum.FST, k int) func(string) []trie.Suggestion {
	builders := input.Make(indexEdits+1, func(edits int) *levenshtein.LevenshteinAutomatonBuilder {
		return measure.Must(levenshtein.NewLevenshteinAutomatonBuilder(uint8(edits), true))
	})
	var top topList
	return func(query string) []trie.Suggestion {
		top.reset(k)
		for edits := 0; edits <= indexEdits && !top.full(); edits++ {
			it, err := fst.Search(measure.Must(builders[edits].BuildDfa(query, uint8(edits))), nil, nil)
			for ; err == nil; err = it.Next() {
				if word, weight := it.Current(); int(it.EditDistance()) == edits {
					top.offer(trie.Suggestion{Word: string(word), Weight: weight, Edits: edits})
				}
			}
			if !errors.Is(err, vellum.ErrIteratorDone) {
				s.Check(err)
			}
		}
		return top.best
	}
}

func packed(s *measure.Session, words []trie.Suggestion) {
	d, typos := newSpeller(words), input.Typos(s)
	data, saved, fstData := measure.Must(trie.Pack(d.All(), trie.PackConfig{})), measure.Must(d.MarshalBinary()), packVellum(s, d)
	p, fst := measure.Must(trie.OpenPacked(data)), measure.Must(vellum.Load(fstData))
	perWord := func(file []byte) float64 { return float64(len(file)) / float64(len(words)) }
	s.Figure("Size/Packed", "bytes a word", perWord(data), measure.Others{vellumName: perWord(fstData)})

	checksum := func(file []byte) uint32 { return crc32.Checksum(file, crc32.MakeTable(crc32.Castagnoli)) }
	sum, load := checksum(fstData), func() uint64 { return uint64(measure.Must(vellum.Load(fstData)).Len()) }
	s.Race("Packed/Open",
		measure.Loop(measure.Ours, 1, func() uint64 { return uint64(measure.Must(trie.OpenPacked(data)).Len()) }),
		measure.Loop(vellumName+" with a CRC-32C", 1, func() uint64 { return measure.One(checksum(fstData) == sum) * load() }),
		measure.Loop(vellumName+" unchecked", 1, load).ForScale(),
		measure.Loop(dictName, 1, func() uint64 {
			var loaded trie.Dict
			s.Check(loaded.UnmarshalBinary(saved))
			return uint64(loaded.Len())
		}).ForScale())

	keys := input.Sample(input.Convert(words, func(w trie.Suggestion) string { return w.Word }), 10_000, 1)
	weighing := func(name string, weight func(string) (uint64, bool)) measure.Entrant {
		return measure.Each(name, keys, func(key string) uint64 { w, _ := weight(key); return w })
	}
	reader, buf := measure.Must(fst.Reader()), []byte(nil)
	s.Race("Packed/Weight", weighing(measure.Ours, p.Weight), weighing(dictName, d.Weight).ForScale(),
		weighing(vellumName, func(key string) (uint64, bool) {
			buf = append(buf[:0], key...)
			weight, ok, _ := reader.Get(buf)
			return weight, ok
		}))

	prefixes := input.Make(len(keys), func(i int) string { return keys[i][:1+i%min(len(keys[i]), 4)] })
	s.Race("Packed/Complete/k=10",
		asking(measure.Ours, prefixes, func(q string) []trie.Suggestion { return p.Complete(q, shown) }),
		asking(dictName, prefixes, func(q string) []trie.Suggestion { return d.Complete(q, shown) }).ForScale())

	index := newDeleteIndex(words)
	s.Race("Packed/Correct/k=5",
		asking(measure.Ours, typos, func(q string) []trie.Suggestion { return p.Correct(q, 2, 5) }),
		asking(vellumName, typos, vellumCorrects(s, fst, 5)),
		asking(indexName+" (bytes, not runes)", typos, func(q string) []trie.Suggestion { return index.correct(q, 5) }),
		asking(dictName, typos, func(q string) []trie.Suggestion { return d.Correct(q, 2, 5) }).ForScale())
}
