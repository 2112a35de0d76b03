package burst

import (
	"fmt"
	"maps"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/trie/internal/testkit"
)

func TestOddKeys(t *testing.T) {
	keys := []string{"", "\xff", "\xfe", "a", "a\x00", "\x00"}
	p := newMapPair(t)
	p.query("")
	for i, key := range keys {
		p.set(key, i)
	}
	require.Equal(t, len(keys), p.m.Len())
	for _, key := range keys {
		p.query(key)
		p.delete(key)
		p.check()
	}
}

func TestWithARangeForEveryByte(t *testing.T) {
	p := newMapPair(t)
	p.set("", 0)
	for c := range 256 {
		for i := range leafKeys + 1 {
			p.set(string([]byte{byte(c), byte(i)}), c)
		}
	}
	require.Len(t, p.m.root.children, 257)
	p.check()
	p.query("\xff")
	p.deletePrefix("\xff")
	p.deletePrefix("\xfe")
	p.deletePrefix("\x00")
	p.check()
}

func TestDeleteLeavesSibling(t *testing.T) {
	var m Tree[int]
	m.Set("a", 1)
	m.Set("b", 2)
	m.Delete("a")
	require.Equal(t, map[string]int{"b": 2}, maps.Collect(m.Ascend("", "")))
}

func TestClone(t *testing.T) {
	p := newMapPair(t)
	p.with(p.m.Clone).check()
	for i := range 1000 {
		p.set(fmt.Sprint(i*7), i)
	}
	q := p.with(p.m.Clone)
	for i := range 1000 {
		p.set(fmt.Sprint(i*3), -i)
		q.set(fmt.Sprint(i*5), i)
		q.delete(fmt.Sprint(i * 14))
	}
	p.check()
	q.check()
}

// A leaf of the longest keys that it packs comes nearest to overflowing its offsets.
func TestFullestText(t *testing.T) {
	p := newMapPair(t)
	key := func(i int) string { return fmt.Sprintf("%0*d", longKey-1, i) }
	for i := range 8 * leafKeys {
		p.delete(key(i - leafKeys))
		p.set(key(i), i)
		p.check()
	}
}

func TestHugeKeys(t *testing.T) {
	p := newMapPair(t)
	huge := strings.Repeat("x", 1<<20)
	for i := range 2 * leafKeys {
		p.set(fmt.Sprint("x", i), i)
	}
	p.set(huge, 1)
	p.set(huge+"y", 2)
	p.query(huge + "z")
	p.delete(huge)
	p.check()
}

func TestChainOfPrefixes(t *testing.T) {
	const n = 2500
	text := strings.Repeat("a", n+1)
	var m Tree[int]
	for i := n; i > 0; i-- {
		m.Set(text[:i], i)
	}
	want := 1
	for key, v := range m.Ascend("", "") {
		if len(key) != want || v != want {
			t.Fatalf("key %d has length %d and value %d", want, len(key), v)
		}
		want++
	}
	require.Equal(t, n+1, want)
	_, v, _ := m.LongestPrefix(text)
	require.Equal(t, n, v)
	v, _ = m.Delete(text[:n-1])
	require.Equal(t, n-1, v)
	require.Equal(t, n/2, m.DeletePrefix(text[:n/2]))
	require.Equal(t, n/2-1, m.Len())
}

func TestGivesMemoryBack(t *testing.T) {
	const n = 50000
	base := testkit.HeapInUse()
	var m Tree[int]
	for i := range n {
		m.Set(fmt.Sprint("key", i), i)
	}
	full := testkit.HeapInUse() - base
	for key, v := range m.Ascend("", "") {
		if v%100 != 0 {
			m.Delete(key)
		}
	}
	require.Less(t, testkit.HeapInUse()-base, full/20)
	for key := range m.Descend("", false) {
		m.Delete(key)
	}
	require.Nil(t, m.root)
}

func TestDoesNotPinItsKeysSource(t *testing.T) {
	base := testkit.HeapInUse()
	var m Tree[int]
	text := strings.Repeat("abcdefg", 1<<20)
	for i := range 2 * longKey {
		m.Set(text[i%7:][:i], i)
	}
	m.Set(text[:0], 0)
	require.Less(t, testkit.HeapInUse()-base, int64(1<<20))
	runtime.KeepAlive(&m)
}

func TestReadsDoNotAllocate(t *testing.T) {
	var m Tree[int]
	for i := range 5000 {
		m.Set(fmt.Sprint(i), i)
	}
	keys := 0
	require.Zero(t, testing.AllocsPerRun(5, func() {
		m.Get("123")
		m.Set("123", 0)
		m.LongestPrefix("12345")
		m.CountPrefix("12")
		for range m.Ascend("1", "1") {
			keys++
		}
		for range m.Descend("", false) {
			keys++
		}
		for range m.Prefixes("12345") {
			keys++
		}
		c := m.Cursor("9")
		for _, _, ok := c.Next(); ok; _, _, ok = c.Next() {
			keys++
		}
	}))
	require.Equal(t, 6*(1111+5000+4+111), keys)
}
