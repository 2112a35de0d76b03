// Package bitmap holds exact sets of uint64 IDs and counts them in constant
// time. It answers "how many people read this post?", "did this one?" and "who
// read both of these but not that?".
//
// A flat bitmap gives every possible ID one bit. That is ideal when most IDs
// are present, but 1,000 readers among 500 million users cost 62 MB. A
// [Bitmap] cuts the IDs into blocks of 65,536 and keeps each block in the form
// that suits it:
//
//   - a few IDs stay whole, in one sorted tree that all such blocks share;
//   - where IDs gather, a page holds their low 16 bits, in order;
//   - where they follow one another, the page holds the start and length of each run;
//   - where they are dense, the page holds one bit for each ID of the block.
//
// So memory follows the number of IDs, or of runs, and not their size. Row
// numbers, snowflake IDs and 64-bit hashes all work.
//
// The methods [Bitmap.And], [Bitmap.Or] and the like change their receiver. The
// functions [And], [Or] and [AndNot] make a new set from any number of others.
//
// A [Counter] keeps one Bitmap for each key, such as a post, and goroutines
// may share it. [FromRoaring] and [Bitmap.AppendRoaring] exchange sets with the
// Roaring libraries, and [FromRedis] and [Bitmap.AppendRedis] with the strings
// that Redis's SETBIT writes. For a search index, [ViewRoaring] opens a set in
// place, and a [Cursor] steps through it.
package bitmap
