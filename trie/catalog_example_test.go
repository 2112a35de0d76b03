package trie_test

import (
	"fmt"

	"github.com/sysalgo/sysalgo/trie"
)

func ExampleCatalog() {
	var shop trie.Catalog[int]
	shop.Set(101, "Apple iPhone 15", 900)
	shop.Set(102, "iPhone case", 40)
	shop.Set(103, "Crème brûlée torch", 15)

	fmt.Println(shop.Search("iph", 5, nil))          // [{101 Apple iPhone 15 900 0} {102 iPhone case 40 0}]
	fmt.Println(shop.Search("torch burlee", 5, nil)) // [{103 Crème brûlée torch 15 1}]

	inStock := map[int]bool{102: true, 103: true}
	fmt.Println(shop.Search("iphone", 5, func(id int) bool { return inStock[id] })) // [{102 iPhone case 40 0}]
	// Output:
	// [{101 Apple iPhone 15 900 0} {102 iPhone case 40 0}]
	// [{103 Crème brûlée torch 15 1}]
	// [{102 iPhone case 40 0}]
}
