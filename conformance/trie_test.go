package conformance

import (
	"fmt"

	"github.com/sysalgo/sysalgo/trie"
)

var trieTypes = []subject{
	saved[trie.Dict, *trie.Dict]{
		add:    func(d *trie.Dict, i int) { d.Set(key(i), uint64(i%7)) },
		list:   func(d *trie.Dict) string { return fmt.Sprint(d.Complete("", 40)) },
		shared: true,
	},
	saved[trie.Catalog[int], *trie.Catalog[int]]{
		add:    func(c *trie.Catalog[int], i int) { c.Set(i, key(i/2), uint64(i%3)) },
		list:   func(c *trie.Catalog[int]) string { return fmt.Sprint(c.Search("item", 40, nil)) },
		shared: true,
	},
}
