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
}
