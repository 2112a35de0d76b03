// Package visits keeps statistics on short links: totals, exact distinct
// visitors, counts by geohash cell, and the links most visited near a point.
//
// Each link has a [bitmap.Bitmap] of its visitors' IDs. A visit's position is
// cut to a coarse [geohash] cell, and each link's count for a cell stands at
// the cell's centre in a [quadtree.Globe]. No exact position is kept, and
// nothing ties a visitor to a cell.
//
// Everything is in memory. A redirect matters more than a statistic, so [Stats.Record]
// returns no error and never waits for a query, a merge or a save. By default every
// visit is counted. A [Config] bounds the visitors and cells that are kept, and a
// [Summary] says which of its figures may be too low as a result.
package visits
