package ranked

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"
)

// Package trie tests the searches against a scan of every word. These tests
// are of what it cannot see: the nodes, the versions and the steps taken.

type (
	none     = struct{}
	testTree = Tree[none]
)

func keyOf(word string) string { return string(AppendKey(nil, strings.ToLower(word), word)) }

func randomWord(r *rand.Rand, letters string, most int) string {
	runes := []rune(letters)
	word := make([]rune, r.IntN(most+1))
	for i := range word {
		word[i] = runes[r.IntN(len(runes))]
	}
	return string(word)
}

func contents(t *testTree) map[string]uint64 {
	words := map[string]uint64{}
	for e := range t.All() {
		words[e.Word()] = e.Weight
	}
	return words
}

// checkTree checks that tree holds the words, and what the comment on node promises.
func checkTree(t *testing.T, tree *testTree, words map[string]uint64) {
	if got := contents(tree); !maps.Equal(got, words) || tree.Len() != len(words) {
		t.Fatalf("the tree counts %d and holds %v; want %v", tree.Len(), got, words)
	}
	checkNode(t, &tree.root[0])
	if tree.Prepared() {
		checkTree(t, &tree.reverse.Tree, words)
	}
}

func checkNode(t *testing.T, n *node[none]) {
	var sets node[none]
	for i := range n.children {
		c := &n.children[i]
		sets.include(c)
		switch {
		case c.Key[:n.depth] != n.Key[:n.depth] || c.Key[n.depth] != c.label || n.index(c.label) != i:
			t.Fatalf("%q is misplaced", c.Key)
		case i == 0 && c.Entry != n.Entry, i > 0 && !n.children[i-1].outranks(&c.Entry):
			t.Fatalf("%q is misranked", c.Key)
		case len(c.children) == 1:
			t.Fatalf("%q does not fork", c.Key[:c.depth])
		}
		walk(n.children[i:i+1], func(e *Entry[none]) bool {
			if form := FormOf(e.Key); lettersOf(form[min(int(n.depth), len(form)):])&^c.letters != 0 {
				t.Fatalf("%q lacks a letter of %q", c.Key[:c.depth], form)
			}
			return true
		})
		checkNode(t, c)
	}
	if !n.isLeaf() && (sets.firsts != n.firsts || sets.lengths != n.lengths) {
		t.Fatalf("%q has the wrong sets", n.Key[:n.depth])
	}
}

func TestNodeFitsACacheLine(t *testing.T) {
	require.LessOrEqual(t, unsafe.Sizeof(node[none]{}), uintptr(64))
}

func TestVersionsKeepTheirWords(t *testing.T) {
	type reading struct {
		version *Version[none]
		words   map[string]uint64
	}
	var s Shared[none]
	var readings []reading
	r, words := rand.New(rand.NewPCG(1, 2)), map[string]uint64{}
	steps := 8000
	if testing.Short() {
		steps = 2000
	}
	for step := range steps {
		word := randomWord(r, "abAд", 5)
		switch op := r.IntN(100); {
		case op < 3:
			readings = append(readings, reading{s.Read(), maps.Clone(words)})
		case op < 7 && len(readings) > 0:
			i := r.IntN(len(readings))
			checkTree(t, &readings[i].version.Tree, readings[i].words)
			readings[i].version.Done()
			readings = slices.Delete(readings, i, i+1)
		case op < 12 && step > steps/8:
			s.Write(func(t *testTree) { t.fillReverse(3) })
		case (op < 75) == (step/(steps/4)%2 == 0):
			words[word] = r.Uint64N(4)
			s.Write(func(t *testTree) { Set(t, keyOf(word), words[word], none{}) })
		default:
			delete(words, word)
			s.Write(func(t *testTree) { Delete(t, keyOf(word)) })
		}
	}
	v := s.Read()
	require.True(t, v.Prepared())
	checkTree(t, &v.Tree, words)
}

func TestPrepareEndsIn64Calls(t *testing.T) {
	var s Shared[none]
	r := rand.New(rand.NewPCG(3, 4))
	s.Write(func(t *testTree) {
		for t.Len() < 9000 {
			Set(t, keyOf(randomWord(r, "abcdef", 9)), 0, none{})
		}
	})
	calls := 0
	for ; !s.load().Prepared(); calls++ {
		s.Prepare(9000)
	}
	require.InDelta(t, 48, calls, 16)
}

func TestBuild(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	for size := range 150 {
		var from testTree
		for range size {
			Set(&from, keyOf(randomWord(r, "abAд", 4)), r.Uint64N(3), none{})
		}
		var entries []Entry[none]
		for e := range from.All() {
			entries = slices.Insert(entries, r.IntN(len(entries)+1), *e)
		}
		tree, err := Build(slices.Values(entries))
		require.NoError(t, err)
		checkTree(t, &tree, contents(&from))
		if size > 0 {
			_, err = Build(slices.Values(append(entries, entries[r.IntN(len(entries))])))
			require.ErrorContains(t, err, "twice")
		}
	}
}

func TestKeyTooLong(t *testing.T) {
	defer func(real uint64) { maxKey = real }(maxKey)
	maxKey = uint64(len(keyOf("car")))
	short, long := Entry[none]{Key: keyOf("car")}, Entry[none]{Key: keyOf("cart")}

	_, err := Build(slices.Values([]Entry[none]{short, long}))
	require.ErrorIs(t, err, errLongKey)

	tree, err := Build(slices.Values([]Entry[none]{short}))
	require.NoError(t, err)
	require.Panics(t, func() { Set(&tree, long.Key, 1, none{}) })
	checkTree(t, &tree, map[string]uint64{"car": 0})
}

// A tie takes as long to break as its keys are, so one at each node on the path
// would make a change cost the square of its length.
func TestNestedKeysAtEqualWeights(t *testing.T) {
	n := 400
	if testing.Short() {
		n = 150
	}
	ties, real := 0, breakTie
	breakTie = func(a, b string) int {
		ties++
		return real(a, b)
	}
	defer func() { breakTie = real }()

	rising := make([]int, n)
	for i := range rising {
		rising[i] = i
	}
	falling := slices.Clone(rising)
	slices.Reverse(falling)
	for _, order := range [][]int{rising, falling, rand.New(rand.NewPCG(7, 8)).Perm(n)} {
		for _, word := range []func(int) string{
			func(i int) string { return strings.Repeat("a", i) },
			func(i int) string { return strings.Repeat("A", i) + "b" },
			func(i int) string { return strings.Repeat("a", i) + "b" + strings.Repeat("a", n) },
		} {
			var tree testTree
			ties = 0
			for _, i := range order {
				Set(&tree, keyOf(word(i)), 1, none{})
			}
			require.Less(t, ties, 5*n, "adding")
			if strings.HasSuffix(word(1), "b") {
				tree.fillReverse(n)
			}
			ties = 0
			for _, i := range order {
				Set(&tree, keyOf(word(i)), 0, none{})
			}
			require.Less(t, ties, 10*n, "lowering")
			ties = 0
			for _, i := range order {
				Delete(&tree, keyOf(word(i)))
			}
			require.Less(t, ties, 10*n, "deleting")
		}
	}
}
