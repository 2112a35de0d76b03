package trie

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"iter"
	"slices"
	"strings"

	"github.com/sysalgo/sysalgo/trie/internal/fold"
	"github.com/sysalgo/sysalgo/trie/internal/ranked"
)

// A Packed is a read-only [Dict] that is searched where it lies: in the bytes of
// an embedded file, a mapped file or [os.ReadFile]. Its methods give the same
// answers as those of a Dict of the same words, in the same order. It takes about a
// sixth of the memory of a Dict that corrects, and has nothing to build at the start.
//
// Make the bytes with [Pack], and a Packed with [OpenPacked]. Goroutines may share
// one. The words that it returns are copies, which outlive the bytes.
type Packed struct {
	noJSON
	fold  wordFold
	words ranked.Packed
	size  int // of the bytes
}

// A PackConfig holds the settings of [Pack].
type PackConfig struct {
	// Fold makes searches compare text as [Fold] does, like those of NewDict(Fold).
	Fold bool
}

// The format is specified in docs/formats.md. It is not a frame, because a frame
// has checksums in the middle of its body.
const (
	packedMagic, packedVersion       = "SAPK", 1
	versionAt, foldNameLenAt, nameAt = 4, 8, 9

	// asciiFold names the fold of words that are all ASCII. Every version of Fold
	// only lowers their case.
	asciiFold = "ASCII"
)

func checksum(data []byte) uint32 { return crc32.Checksum(data, crc32.MakeTable(crc32.Castagnoli)) }

// Pack returns the words and their weights as bytes for [OpenPacked]. If a word
// comes twice, its last weight counts, as with [Dict.Set]. The bytes do not depend
// on the order of the words. It is an error if they would be over 2 GiB.
func Pack(words iter.Seq2[string, uint64], c PackConfig) ([]byte, error) {
	d, foldName := new(Dict), ""
	if c.Fold {
		d.fold, foldName = Fold, asciiFold
	}
	for word, weight := range words {
		if d.Set(word, weight); c.Fold && !fold.IsASCII(word) {
			foldName = fold.Version
		}
	}
	v := d.words.Read()
	defer v.Done()
	data := binary.LittleEndian.AppendUint32([]byte(packedMagic), packedVersion)
	data, err := v.AppendPacked(append(append(data, byte(len(foldName))), foldName...))
	if err != nil {
		return nil, fmt.Errorf("trie: %w", err)
	}
	// Concat makes a copy, without the spare room that appending has left.
	return slices.Concat(data, binary.LittleEndian.AppendUint32(nil, checksum(data))), nil
}

// OpenPacked returns the dictionary that [Pack] put in data. It uses data in
// place and never writes to it, so data must not change or be unmapped while the
// Packed is in use. Opening takes only the time to compute a checksum. Damage
// gives an error that matches [ErrCorrupt].
//
// Words that are not ASCII may fold differently under another release of Go or of this
// library. If data has such words and was packed under another Fold, OpenPacked packs
// it again in memory, which takes as long as Pack.
func OpenPacked(data []byte) (*Packed, error) {
	end := len(data) - crc32.Size
	switch {
	case !strings.HasPrefix(packedMagic, string(data[:min(len(data), versionAt)])):
		return nil, fmt.Errorf("trie: %w: it does not start with %q", ErrCorrupt, packedMagic)
	case end < nameAt || checksum(data[:end]) != binary.LittleEndian.Uint32(data[end:]):
		return nil, fmt.Errorf("trie: %w: it is cut short, or its checksum is wrong", ErrCorrupt)
	}
	if version := binary.LittleEndian.Uint32(data[versionAt:]); version != packedVersion {
		return nil, fmt.Errorf("trie: format version %d is unknown; this release reads up to version %d", version, packedVersion)
	}
	wordsAt := min(nameAt+int(data[foldNameLenAt]), end)
	words, err := ranked.OpenPacked(viewString(data[wordsAt:end]))
	if err != nil {
		return nil, fmt.Errorf("trie: %w: %w", ErrCorrupt, err)
	}
	switch string(data[nameAt:wordsAt]) {
	case "":
		return &Packed{words: *words, size: len(data)}, nil
	case asciiFold, fold.Version:
		return &Packed{fold: Fold, words: *words, size: len(data)}, nil
	}
	if data, err = Pack(words.All(), PackConfig{Fold: true}); err != nil {
		return nil, err
	}
	return OpenPacked(data)
}

// Len returns the number of words, in constant time.
func (p *Packed) Len() int { return p.words.Len() }

// Weight returns the weight of word, and whether the word is present.
func (p *Packed) Weight(word string) (uint64, bool) {
	r := p.words.Read()
	defer r.Done()
	return r.Weight(p.fold.form(word), word)
}

// All yields every word and its weight, in byte order. It sorts the words when the
// loop starts, in O(n log n) time and O(n) memory.
func (p *Packed) All() iter.Seq2[string, uint64] {
	return func(yield func(string, uint64) bool) {
		words := make([]Suggestion, 0, p.Len())
		for word, weight := range p.words.All() {
			words = append(words, Suggestion{Word: strings.Clone(word), Weight: weight})
		}
		yieldSorted(words, yield)
	}
}

// Complete returns the best k words that start with prefix, as [Dict.Complete] does.
func (p *Packed) Complete(prefix string, k int) []Suggestion { return p.CompleteFuzzy(prefix, 0, k) }

// CompleteFuzzy returns the best k words that start with something within
// maxEdits edits of prefix, as [Dict.CompleteFuzzy] does.
func (p *Packed) CompleteFuzzy(prefix string, maxEdits, k int) []Suggestion {
	return p.search(func(l packedList) []Suggestion { return l.search(prefix, asPrefix, maxEdits, k) })
}

// Correct returns the best k words within maxEdits edits of word, as
// [Dict.Correct] does. The second tree is packed too, so the first call is as fast as any.
func (p *Packed) Correct(word string, maxEdits, k int) []Suggestion {
	return p.search(func(l packedList) []Suggestion { return l.search(word, asWhole, maxEdits, k) })
}

// Suggest returns up to k words that someone who typed word may have meant, as
// [Dict.Suggest] does.
func (p *Packed) Suggest(word string, k int) []Suggestion {
	return p.search(func(l packedList) []Suggestion { return l.suggest(word, k) })
}

// T9 returns the best k words that digits spells on a telephone keypad, as [Dict.T9] does.
func (p *Packed) T9(digits string, k int) []Suggestion {
	return p.search(func(l packedList) []Suggestion { return l.t9(digits, k) })
}

type packedList = wordList[ranked.Span]

// search calls find, and copies the words that it found, in one allocation.
func (p *Packed) search(find func(packedList) []Suggestion) []Suggestion {
	r := p.words.Read()
	defer r.Done()
	found, size := find(packedList{&r.Tree, p.fold}), 0
	for _, s := range found {
		if size += len(s.Word); size > p.size {
			return nil // only in forged bytes do words overlap
		}
	}
	var text strings.Builder
	text.Grow(size)
	for i, s := range found {
		text.WriteString(s.Word)
		found[i].Word = text.String()[text.Len()-len(s.Word):]
	}
	return found
}
