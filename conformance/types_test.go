package conformance

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
)

// savedTypes are the types that have the six saving methods.
var savedTypes = slices.Concat(bitmapTypes, bloomTypes, quadtreeTypes, ratelimitTypes, trieTypes, visitsTypes)

// nameOf returns a name such as "trie.Map".
func nameOf(t reflect.Type) string {
	name, _, _ := strings.Cut(t.String(), "[")
	return name
}

// key returns the name of the ith item.
func key(i int) string { return fmt.Sprint("item ", i) }

// eachItem joins what tell says of the first 40 items.
func eachItem[A any](tell func(i int) A) string {
	var answers [40]A
	for i := range answers {
		answers[i] = tell(i)
	}
	return fmt.Sprint(answers)
}
