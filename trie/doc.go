// Package trie finds strings by their prefixes.
//
// A trie is a tree in which each path from the root spells a prefix. Strings
// that start alike share a path, so a search costs the length of the query and
// not the number of strings, and all that start with one prefix lie together.
// Four types build on that.
//
// [Map] is an ordered map from byte strings to values. It can list, count or
// delete the keys with a prefix, and find the longest key that a string starts
// with. It branches only where many keys share a prefix, and packs the rest
// into small sorted leaves, so that a lookup meets few cache misses.
// A snapshot of it takes constant time.
//
// [Dict] is the word list behind a search box: completion, spelling correction
// and keypad lookup. Each node knows the best word below it, so the best few
// completions are found without visiting the others. To forgive typos, a search
// carries an edit distance down each path and turns back when it grows too large.
//
// [Catalog] is a search box over titles with IDs, such as products or places. It
// finds each by its words, in any order and with typos. [Fold] lets searches
// ignore case and accents.
//
// [Matcher] finds many patterns in one pass over a text. It is an Aho-Corasick
// automaton: a trie of the patterns that, on a mismatch, falls back to the
// longest suffix of the text that could still start one. It reads strings or streams.
package trie
