package trie

import "github.com/sysalgo/sysalgo/trie/internal/testkit"

var joinRandom, heapInUse = testkit.JoinRandom, testkit.HeapInUse
