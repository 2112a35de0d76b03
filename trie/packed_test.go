package trie

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/trie/internal/fold"
)

func pack(t testing.TB, words map[string]uint64, folds bool) []byte {
	data, err := Pack(maps.All(words), PackConfig{Fold: folds})
	require.NoError(t, err)
	return data
}

func openPacked(t testing.TB, data []byte) *Packed {
	p, err := OpenPacked(data)
	require.NoError(t, err)
	return p
}

func dictOf(words map[string]uint64, folds bool) *Dict {
	d := new(Dict)
	if folds {
		d = NewDict(Fold)
	}
	for word, weight := range words {
		d.Set(word, weight)
	}
	return d
}

// A dictionary is a Dict or a Packed.
type dictionary interface {
	Weight(word string) (uint64, bool)
	Complete(prefix string, k int) []Suggestion
	CompleteFuzzy(prefix string, maxEdits, k int) []Suggestion
	Correct(word string, maxEdits, k int) []Suggestion
	Suggest(word string, k int) []Suggestion
	T9(digits string, k int) []Suggestion
}

// answers makes every search for a query.
func answers(d dictionary, query string, maxEdits, k int) [][]Suggestion {
	digits := strings.Map(func(r rune) rune { return rune(keyOf(r)) }, query)
	all := [][]Suggestion{d.Complete(query, k), d.CompleteFuzzy(query, maxEdits, k), d.Correct(query, maxEdits, k), d.Suggest(query, k), d.T9(digits, k)}
	if weight, ok := d.Weight(query); ok {
		all = append(all, []Suggestion{{Weight: weight}})
	}
	return all
}

func TestPackedAnswersAsADictDoes(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for _, parts := range [][]string{
		{"a", "b", "c", "d"},
		{"a", "A", "b", "abcdefghi"},
		{"a", "д", "е", "中", "丰", "😀", "😁"},
		{"\xff", "\xfe", "\xd0", "\xb4", "\x00", "1"},
		{"s", "ß", "é", "e", "E", "\u0301", "\u200b", "서", "울"},
	} {
		for i, size := range []int{0, 0, 1, 1, 2, 3, 20, 20, rounds(900), rounds(900)} {
			words, folds := map[string]uint64{}, i%2 == 0
			for range size {
				words[joinRandom(r, parts, 6)] = r.Uint64N(4) << (31 * r.IntN(3))
			}
			d, p := dictOf(words, folds), openPacked(t, pack(t, words, folds))
			require.Equal(t, len(words), p.Len())
			require.Equal(t, listed(d.All()), listed(p.All()))
			for range 10 + size/10 {
				query, edits, k := joinRandom(r, parts, 6), r.IntN(MaxEdits+3)-1, []int{-1, 1, 3, 10, 10, 30, math.MaxInt}[r.IntN(7)]
				require.Equal(t, answers(d, query, edits, k), answers(p, query, edits, k), "%q, %d edits, k=%d", query, edits, k)
			}
		}
	}
}

func listed(all func(func(string, uint64) bool)) (words []Suggestion) {
	for word, weight := range all {
		words = append(words, Suggestion{Word: word, Weight: weight})
	}
	return words
}

// These need the widest numbers, the longest edges and the most children.
func TestPackedExtremes(t *testing.T) {
	huge := strings.Repeat("ab", rounds(1<<15))
	words := map[string]uint64{huge: 1, huge + "c": 2, "c" + huge: math.MaxUint64}
	for i := range 300 {
		words[string([]byte{byte(i)})] = uint64(i % 3)
		words["x"+strings.Repeat("\u200b", i)] = 1
	}
	for _, folds := range []bool{false, true} {
		d, p := dictOf(words, folds), openPacked(t, pack(t, words, folds))
		for _, query := range []string{"", "x", "x\u200b\u200b", huge, "b" + huge} {
			require.True(t, slices.EqualFunc(answers(d, query, 2, 700), answers(p, query, 2, 700), slices.Equal), "%.9q", query)
		}
	}
}

func TestPackedEnglish(t *testing.T) {
	if testing.Short() {
		t.Skip("it packs a whole language")
	}
	all, words := englishWords(t), map[string]uint64{}
	for _, w := range all {
		words[w.Word] = w.Weight
	}
	data := pack(t, words, true)
	require.Less(t, len(data), 39*len(words))
	d, p := dictOf(words, true), openPacked(t, data)
	for i := 0; i < len(all); i += 400 {
		query := all[i].Word[i%2:]
		require.Equal(t, answers(d, query, 2, 10), answers(p, query, 2, 10), query)
	}
}

func TestPackTakesTheLastWeight(t *testing.T) {
	data, err := Pack(func(yield func(string, uint64) bool) { _ = yield("a", 5) && yield("a", 2) }, PackConfig{})
	require.NoError(t, err)
	require.Equal(t, []Suggestion{{"a", 2, 0}}, openPacked(t, data).Complete("", 5))
}

func TestPackedWordsOutliveItsBytes(t *testing.T) {
	data := pack(t, goldenWords, false)
	before := slices.Clone(data)
	p := openPacked(t, data)
	found, all := answers(p, "car", 2, 5), listed(p.All())
	require.Equal(t, before, data)
	clear(data)
	d := dictOf(goldenWords, false)
	require.Equal(t, answers(d, "car", 2, 5), found)
	require.Equal(t, listed(d.All()), all)
}

func TestZeroPackedIsEmpty(t *testing.T) {
	require.Equal(t, answers(new(Dict), "a", 2, 5), answers(new(Packed), "a", 2, 5))
	require.Empty(t, listed(new(Packed).All()))
}

func TestPackedSharedByGoroutines(t *testing.T) {
	p, want := openPacked(t, pack(t, goldenWords, true)), answers(goldenDict(), "car", 2, 5)
	var wg sync.WaitGroup
	for range 4 {
		wg.Go(func() {
			for range 200 {
				if got := answers(p, "car", 2, 5); !slices.EqualFunc(got, want, slices.Equal) {
					t.Errorf("got %v; want %v", got, want)
				}
			}
		})
	}
	wg.Wait()
}

func TestPackedGoldenFile(t *testing.T) {
	data, err := os.ReadFile("testdata/v1.packed")
	require.NoError(t, err)
	if bytes.Contains(data, []byte(fold.Version)) {
		require.Equal(t, data, pack(t, goldenWords, true))
	}
	p := openPacked(t, data)
	require.Equal(t, goldenWords, maps.Collect(p.All()))
	require.Equal(t, answers(goldenDict(), "sao", 2, 9), answers(p, "sao", 2, 9))
}

// withChecksum ends the bytes with a checksum that is right.
func withChecksum(data []byte) []byte {
	return binary.LittleEndian.AppendUint32(slices.Clip(data), checksum(data))
}

// The other Fold here changes nothing, so under today's its words are misplaced.
func TestPackedUnderAnotherFold(t *testing.T) {
	plain := pack(t, goldenWords, false)
	p := openPacked(t, withChecksum(slices.Concat(plain[:foldNameLenAt], []byte("\x05other"), plain[nameAt:len(plain)-4])))
	require.Equal(t, "São Paulo", suggested(p.Complete("SAO", 5)))
	require.Equal(t, answers(goldenDict(), "Car", 2, 9), answers(p, "Car", 2, 9))
}

// Packed files trust fold.Version. If this fails, raise it and note the new sum.
func TestFoldChangesOnlyWithItsVersion(t *testing.T) {
	want, known := map[string]uint32{"rules 1, Unicode 15.0.0, NFKD 15.0.0": 0x79f6fb5}[fold.Version]
	if !known || testing.Short() {
		t.Skip("no sum is checked for", fold.Version)
	}
	var all []byte
	for r := range rune(0x20000) {
		all = append(append(all, Fold(string(r))...), 0)
	}
	require.Equal(t, want, checksum(all))
}

func TestOpenPackedRefusesDamage(t *testing.T) {
	good := pack(t, goldenWords, true)
	damaged := [][]byte{append(slices.Clip(good), 0), saved(t, goldenDict()), withChecksum(good[:nameAt]), withChecksum(good[:len(good)/2])}
	for i := range good {
		flipped := slices.Clone(good)
		flipped[i] ^= 1 << (i % 8)
		damaged = append(damaged, good[:i], flipped)
	}
	for _, data := range damaged {
		_, err := OpenPacked(data)
		require.ErrorIs(t, err, ErrCorrupt, "%q", data)
	}
	good[versionAt]++
	_, err := OpenPacked(withChecksum(good[:len(good)-4]))
	require.ErrorContains(t, err, "version 2 is unknown")
}

// searchForged makes every search of any bytes that open. Their answers may be
// wrong, but there cannot be more of them than there are bytes.
func searchForged(t *testing.T, body []byte, query string) {
	p, err := OpenPacked(withChecksum(body))
	if err != nil {
		return
	}
	for _, found := range append(answers(p, query, MaxEdits, math.MaxInt), listed(p.All()), p.Complete("", math.MaxInt)) {
		require.LessOrEqual(t, len(found), len(body))
	}
}

func forgeable(t testing.TB, folds bool) []byte {
	words := maps.Clone(goldenWords)
	for i := range 30 {
		words[fmt.Sprint("ca", i*i)] = uint64(i % 4)
	}
	data := pack(t, words, folds)
	return data[:len(data)-4]
}

func TestPackedWithForgedChecksums(t *testing.T) {
	r, good := rand.New(rand.NewPCG(3, 4)), forgeable(t, false)
	for i := range 4 * len(good) {
		if skipped(i) {
			continue
		}
		body := slices.Clone(good)
		body[i/4] = []byte{0, 0xff, body[i/4] ^ 1, byte(r.Uint32())}[i%4]
		body[r.IntN(len(body))] += byte(i % 3)
		searchForged(t, body, []string{"car", "ca1", "北"}[i%3])
	}
}

func FuzzOpenPacked(f *testing.F) {
	f.Add(forgeable(f, false), "car")
	f.Add(forgeable(f, true), "são")
	f.Fuzz(searchForged)
}
