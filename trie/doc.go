// Package trie finds strings by how they start or how they are spelt.
//
//   - [Map] is an ordered map from byte strings to values. It can list, count or
//     delete the keys with a prefix, and find the keys that a string starts with.
//   - [Dict] is a weighted word list, for completion, spelling correction and
//     keypad lookup.
//   - [Packed] is a read-only Dict that opens at once, from go:embed or a file.
//   - [Catalog] is a search box over titles with IDs, such as products or places.
//     It finds each by its words, in any order and with typos.
//   - [Matcher] finds many patterns in one pass over a string or a stream.
//
// [Fold] lets searches ignore case, accents and other differences of spelling.
//
// Each is built on a trie: a tree in which every path from the root spells a
// prefix. Strings that start alike share a path, so a lookup costs the length of
// the query and not the number of strings.
package trie
