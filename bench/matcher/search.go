package matcherbench

import (
	"fmt"
	"hash/crc32"
	"io"
	"slices"
	"strings"

	bobu "github.com/BobuSumisu/aho-corasick"
	"github.com/coregx/ahocorasick"

	"github.com/sysalgo/sysalgo/bench/internal/input"
	"github.com/sysalgo/sysalgo/bench/internal/measure"
	"github.com/sysalgo/sysalgo/trie"
)

func search(s *measure.Session) {
	words, unnested := dictionary(s)
	prose := input.Prose(s)
	for _, n := range []int{1000, 50_000} {
		raceAll(s, fmt.Sprint("words=", n), unnested[:min(n, len(unnested))], prose)
		raceOverlapping(s, fmt.Sprint("words=", n), words[:min(n, len(words))], prose)
	}

	// With few patterns, a search can skip most of the text. These are drawn from it.
	urls := input.URLs()
	sameLength := slices.DeleteFunc(strings.Fields(prose), func(w string) bool { return len(w) != 7 }) // so that none is part of another
	raceAll(s, "words=5", input.Sample(sameLength, 5, 1), prose)
	raceAll(s, "urls=5", urls[:5], strings.Join(urls, "\n"))

	// On short texts, the cost of starting a search shows. An operation is a line.
	lines := slices.Collect(slices.Chunk([]byte(prose), 80))
	s.Race("Contains/words=1000/line=80B",
		measure.Count(measure.Ours, input.Convert(lines, func(b []byte) string { return string(b) }), newMatcher(words[:1000]).Contains).NoAlloc(),
		measure.Count(peerName, lines, newPeer(words[:1000]).IsMatch))

	n := min(50_000, len(unnested))
	ours, theirs := func() *trie.Matcher { return newMatcher(unnested[:n]) }, func() *ahocorasick.Automaton { return newPeer(unnested[:n]) }
	s.Race("NewMatcher/words=50000",
		measure.Build(measure.Ours, n, ours, func(m *trie.Matcher) uint64 { return all(m, prose) }),
		measure.Build(peerName, n, theirs, func(a *ahocorasick.Automaton) uint64 { return peerDigest(a.FindAll([]byte(prose), -1)) }))
	_, ourSize := measure.Heap(n, ours)
	_, theirSize := measure.Heap(n, theirs)
	s.Figure("Memory/words=50000", "bytes a word", ourSize, measure.Others{peerName: theirSize})
}

func raceAll(s *measure.Session, name string, patterns []string, text string) {
	m, peer, data := newMatcher(patterns), newPeer(patterns), []byte(text)
	s.Race("All/"+name,
		measure.Loop(measure.Ours, len(text), func() uint64 { return all(m, text) }).NoAlloc(),
		measure.Loop(peerName, len(text), func() uint64 { return peerDigest(peer.FindAll(data, -1)) }))
}

func raceOverlapping(s *measure.Session, name string, patterns []string, text string) {
	m, peer, data := newMatcher(patterns), newPeer(patterns), []byte(text)
	walker := bobu.NewTrieBuilder().AddStrings(patterns).Build()
	s.Race("Overlapping/"+name,
		measure.Loop(measure.Ours, len(text), func() (sum uint64) {
			for match := range m.Overlapping(text) {
				sum += digest(match.Pattern, match.Start, match.End)
			}
			return sum
		}).NoAlloc(),
		measure.Loop(peerName, len(text), func() uint64 { return peerDigest(peer.FindAllOverlapping(data)) }),
		measure.Loop("BobuSumisu/aho-corasick", len(text), func() (sum uint64) {
			walker.Walk(data, func(last, length, pattern int64) bool {
				sum += digest(int(pattern), int(last+1-length), int(last+1))
				return true
			})
			return sum
		}))
}

// replace answers with the checksum of what is written. The peers need the whole text in memory.
func replace(s *measure.Session) {
	const mask = "***"
	_, unnested := dictionary(s)
	patterns, prose := unnested[:1000], input.Prose(s)
	m, peer, data := newMatcher(patterns), newPeer(patterns), []byte(prose)
	replacer := strings.NewReplacer(slices.Concat(input.Convert(patterns, func(p string) []string { return []string{p, mask} })...)...)
	writing := func(name string, write func(io.Writer)) measure.Entrant {
		return measure.Loop(name, len(prose), func() uint64 {
			sum := crc32.NewIEEE()
			write(sum)
			return uint64(sum.Sum32())
		})
	}
	s.Race("ReplaceStream/words=1000",
		writing(measure.Ours, func(w io.Writer) {
			s.Check(m.ReplaceStream(w, strings.NewReader(prose), func(trie.Match, string) string { return mask }))
		}),
		writing("strings.Replacer (no streams)", func(w io.Writer) { measure.Must(replacer.WriteString(w, prose)) }),
		writing(peerName+" (no streams)", func(w io.Writer) {
			done, stars := 0, []byte(mask)
			for _, match := range peer.FindAll(data, -1) {
				measure.Must(w.Write(data[done:match.Start]))
				measure.Must(w.Write(stars))
				done = match.End
			}
			measure.Must(w.Write(data[done:]))
		}))
}

// growth adds pairs of words to the words, until there are ten times as many patterns.
func growth(s *measure.Session) {
	words, _ := dictionary(s)
	n, prose := s.Size(50_000, 1000), input.Prose(s)
	text := prose[:len(prose)/4]
	phrases := input.Make(9*n, func(i int) string { return words[i%n] + " " + words[(i/n+i+1)%n] })
	searching := func(name string, patterns []string) measure.Entrant {
		m := newMatcher(patterns)
		return measure.Loop(name, len(text), func() uint64 { return all(m, text) }).Want(plainAll(patterns, text))
	}
	s.Growth("All", searching("500k patterns", append(phrases, words[:n]...)), searching("50k patterns", words[:n]))
}

// plainAll returns the answer of all, by trying each length at each place.
func plainAll(patterns []string, text string) (sum uint64) {
	ids, longest := map[string]int{}, 0
	for id, p := range patterns {
		ids[p], longest = id, max(longest, len(p))
	}
	for start := 0; start < len(text); start++ {
		for end := min(start+longest, len(text)); end > start; end-- {
			if id, ok := ids[text[start:end]]; ok {
				sum, start = sum+digest(id, start, end), end-1
			}
		}
	}
	return sum
}
