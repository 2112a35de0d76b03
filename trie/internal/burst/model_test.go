package burst

import (
	"fmt"
	"iter"
	"maps"
	"math/bits"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/trie/internal/testkit"
)

// sortedModel is an ordered map too simple to be wrong.
type sortedModel struct {
	values map[string]int
	keys   []string
}

func (s *sortedModel) set(key string, v int) {
	if i, found := slices.BinarySearch(s.keys, key); !found {
		s.keys = slices.Insert(s.keys, i, key)
	}
	s.values[key] = v
}

func (s *sortedModel) deleteIf(doomed func(string) bool) {
	s.keys = slices.DeleteFunc(s.keys, doomed)
	maps.DeleteFunc(s.values, func(k string, _ int) bool { return doomed(k) })
}

func (s *sortedModel) delete(key string) {
	if i, found := slices.BinarySearch(s.keys, key); found {
		s.keys = slices.Delete(s.keys, i, i+1)
	}
	delete(s.values, key)
}

func (s *sortedModel) where(keep func(string) bool) []string {
	return slices.DeleteFunc(slices.Clone(s.keys), func(k string) bool { return !keep(k) })
}

// mapPair does everything to a Tree and to the model, and compares them.
type mapPair struct {
	t     *testing.T
	m     *Tree[int]
	model sortedModel
}

func newMapPair(t *testing.T) *mapPair {
	return &mapPair{t, new(Tree[int]), sortedModel{values: map[string]int{}}}
}

// snapshot returns a pair that starts with the same keys.
func (p *mapPair) snapshot() *mapPair { return p.with(p.m.Snapshot) }

func (p *mapPair) with(duplicate func() Tree[int]) *mapPair {
	dup := duplicate()
	return &mapPair{p.t, &dup, sortedModel{maps.Clone(p.model.values), slices.Clone(p.model.keys)}}
}

func (p *mapPair) same(op, key string, got int, ok bool) {
	if want, had := p.model.values[key]; got != want || ok != had {
		p.t.Fatalf("%s(%q) = %d, %t; want %d, %t", op, key, got, ok, want, had)
	}
}

func (p *mapPair) set(key string, v int) {
	old, ok := p.m.Set(key, v)
	p.same("Set", key, old, ok)
	p.model.set(key, v)
}

func (p *mapPair) delete(key string) {
	old, ok := p.m.Delete(key)
	p.same("Delete", key, old, ok)
	p.model.delete(key)
	for b := p.m.root; ok && b != nil; {
		next := b.children[b.index(key)].branch
		if next != nil && !strings.HasPrefix(key, next.prefix) {
			break
		}
		if b != p.m.root && slices.ContainsFunc(b.children, func(c child[int]) bool { return c.branch != nil && c.len() == b.count }) {
			p.t.Fatalf("branch %q does not fork", b.prefix)
		}
		b = next
	}
}

func (p *mapPair) deletePrefix(prefix string) {
	before := len(p.model.keys)
	p.model.deleteIf(func(k string) bool { return strings.HasPrefix(k, prefix) })
	require.Equal(p.t, before-len(p.model.keys), p.m.DeletePrefix(prefix), "DeletePrefix(%q)", prefix)
}

func (p *mapPair) yields(op, arg string, seq iter.Seq2[string, int], want []string) {
	var got []string
	for k, v := range seq {
		p.same(op, k, v, true)
		got = append(got, k)
	}
	if !slices.Equal(got, want) {
		p.t.Fatalf("%s(%q) = %q; want %q", op, arg, got, want)
	}
}

func (p *mapPair) query(key string) {
	v, ok := p.m.Get(key)
	p.same("Get", key, v, ok)

	under := p.model.where(func(k string) bool { return strings.HasPrefix(k, key) })
	p.yields("Prefix", key, p.m.Ascend(key, key), under)
	require.Equal(p.t, len(under), p.m.CountPrefix(key), "CountPrefix(%q)", key)
	p.yields("From", key, p.m.Ascend(key, ""), p.model.where(func(k string) bool { return k >= key }))
	p.yields("Cursor", key, stepping(p.m.Cursor(key)), p.model.where(func(k string) bool { return k >= key }))
	below := p.model.where(func(k string) bool { return k <= key })
	slices.Reverse(below)
	p.yields("BackwardFrom", key, p.m.Descend(key, true), below)

	prefixes := p.model.where(func(k string) bool { return strings.HasPrefix(key, k) })
	p.yields("Prefixes", key, p.m.Prefixes(key), prefixes)
	longest, v, ok := p.m.LongestPrefix(key)
	require.Equal(p.t, len(prefixes) > 0, ok, "LongestPrefix(%q)", key)
	if ok {
		require.Equal(p.t, prefixes[len(prefixes)-1], longest, "LongestPrefix(%q)", key)
		p.same("LongestPrefix", longest, v, true)
	}
}

func (p *mapPair) check() {
	require.Equal(p.t, len(p.model.keys), p.m.Len())
	p.yields("All", "", p.m.Ascend("", ""), p.model.keys)
	reversed := slices.Clone(p.model.keys)
	slices.Reverse(reversed)
	p.yields("Backward", "", p.m.Descend("", false), reversed)
	if p.m.root != nil {
		checkBranch(p.t, p.m.root)
	}
}

// checkBranch checks what the comments on branch and leaf promise.
func checkBranch(t *testing.T, b *branch[int]) {
	must := func(ok bool, what string) {
		if !ok {
			t.Fatalf("branch %q: %s", b.prefix, what)
		}
	}
	ranges, count := 1, 0
	for _, w := range b.starts {
		ranges += bits.OnesCount64(w)
	}
	must(ranges == len(b.children), "ranges and children differ")
	for i, c := range b.children {
		count += c.len()
		switch {
		case c.leaf != nil:
			must(c.branch == nil && c.len() > 0, "empty or ambiguous leaf")
			must(c.leaf.packed == c.leaf.packedLen(0, c.len()), "wrong packed size")
			must(max(c.leaf.buf.Cap(), len(c.leaf.text)) <= 3*c.leaf.packed+16, "text is mostly waste")
			for j := range c.len() {
				key := c.leaf.key(j)
				must(strings.HasPrefix(key, b.prefix) && b.index(key) == i, "key in the wrong range")
				must(c.leaf.depth == len(b.prefix) && c.leaf.heads[j] == headOf(key, len(b.prefix)), "wrong head")
				must(c.leaf.slots[c.leaf.order[j]].tag == tagOf(key), "wrong tag")
			}
		case c.branch != nil:
			next := c.branch.prefix[len(b.prefix)]
			must(strings.HasPrefix(c.branch.prefix, b.prefix) && b.rank(next) == i, "branch in the wrong range")
			must(i > 0 && (next == 0 || b.rank(next-1) < i) && (next == 0xff || b.rank(next+1) > i), "branch has a wide range")
			must(c.len() > mergeKeys, "branch is too small")
			checkBranch(t, c.branch)
		default:
			must(i == 0 || b.children[i-1].branch != nil, "empty range after a leaf")
			must(i == len(b.children)-1 || b.children[i+1].branch != nil, "empty range before a leaf")
		}
	}
	must(count == b.count, "wrong count")
}

// keyShapes make keys that collide often and stress different splits.
var keyShapes = map[string]func(*rand.Rand) string{
	"two letters": func(r *rand.Rand) string { return testkit.JoinRandom(r, []string{"a", "b"}, 12) },
	"edge bytes": func(r *rand.Rand) string {
		return testkit.JoinRandom(r, []string{"\x00", "\x01", "\x3f", "\x40", "\xfe", "\xff"}, 5)
	},
	"every byte": func(r *rand.Rand) string {
		return string([]byte{byte(r.IntN(3) * 127), byte(r.IntN(256)), byte(r.IntN(2))})[:1+r.IntN(3)]
	},
	"long edges": func(r *rand.Rand) string {
		key := []string{"http://a.example/", "http://a.example/docs/x/", "http://b.example/"}[r.IntN(3)] + fmt.Sprint(r.IntN(400))
		if r.IntN(100) == 0 {
			return key[:r.IntN(len(key))] + testkit.JoinRandom(r, []string{"\x00", "z"}, 1)
		}
		return key
	},
	"chain": func(r *rand.Rand) string {
		return strings.Repeat("a", r.IntN(longKey+50)) + testkit.JoinRandom(r, []string{"\x00", "b"}, 1)
	},
}

func TestAgainstModel(t *testing.T) {
	for name, newKey := range keyShapes {
		t.Run(name, func(t *testing.T) {
			r, p := rand.New(rand.NewPCG(1, 2)), newMapPair(t)
			steps := 8000
			if testing.Short() {
				steps = 2000
			}
			for step := range steps {
				key := newKey(r)
				growing := step/(steps/4)%2 == 0
				switch op := r.IntN(1000); {
				case op < 1:
					p.deletePrefix(key[:r.IntN(len(key)+1)])
					p.check()
				case op < 10:
					p.query(key[:r.IntN(len(key)+1)] + testkit.JoinRandom(r, []string{"\x00", "b", "\xff"}, 1))
					p.query(key)
				case op < 16:
					p.check()
				case growing == (op < 850):
					p.set(key, step)
				case !growing && len(p.model.keys) > 0:
					p.delete(p.model.keys[r.IntN(len(p.model.keys))])
				default:
					p.delete(key)
				}
			}
			p.check()
		})
	}
}

func FuzzTree(f *testing.F) {
	f.Add("\x01abc,\x01abd,\x00ab,\x05,\x02abc,\x06,\x03abd,\x04a")
	f.Add("\x01\xff\xff,\x01\x00,\x00,\x04\xff,\x03\x00")
	f.Fuzz(func(t *testing.T, script string) {
		p, other := newMapPair(t), newMapPair(t)
		for i, op := range strings.Split(script[:min(len(script), 300)], ",") {
			if op == "" {
				continue
			}
			switch key := op[1:]; op[0] % 7 {
			case 0:
				p.set(key, i)
			case 1: // enough keys to burst a leaf
				for j := range leafKeys + 6 {
					p.set(key+string([]byte{byte(j * int(op[0]))}), j)
				}
			case 2:
				p.delete(key)
			case 3:
				p.deletePrefix(key)
			case 4:
				p.query(key)
			case 5:
				other = p.snapshot()
			case 6:
				p, other = other, p
			}
		}
		p.check()
		other.check()
	})
}
