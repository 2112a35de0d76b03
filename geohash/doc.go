// Package geohash names cells of the globe with short strings, so that any
// sorted index can answer "what is near me?".
//
// Halve the range of longitude and note which half holds a point. Do the same
// for latitude, and carry on in turn. Each five of those bits make a character,
// which picks one of 32 parts of the cell before it: "u" is much of Europe, and
// "u4pruyd" is about 150 m of Denmark. All the points in a cell share its prefix,
// so they sit together in sorted order.
//
// The reverse does not hold: two points a step apart share no prefix if the
// equator runs between them. To search an area, get its cells from [CoverCircle],
// [CoverBox], [CoverPolygon] or [CoverMultiPolygon], query their [Ranges], and filter
// what comes back. To compare two cells, use [Hash.DistanceRange].
//
// Angles are in degrees and lengths in meters, on a sphere of radius
// 6,371,008.8 m. Every type is a plain value, and goroutines may call every
// function together.
package geohash
