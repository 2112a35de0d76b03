// Package quadtree finds points by where they are: the nearest k, all within a
// radius, or all in a rectangle or a polygon. It also finds the polygons that
// hold a point.
//
// A quadtree starts as one cell that holds a short list of points. When the list is
// full the cell splits into four quarters, so cells end up small where points are dense
// and large where they are sparse. A search starts in the cell of the query and works
// outwards. It skips every cell that is too far away to improve the answer, so it reads
// a few lists however many points the tree has.
//
// [Tree] holds points on a plane. [Globe] holds latitudes and longitudes and
// ranks them by distance on the ground, across the antimeridian and over the
// poles. [Tracker] is a Globe of moving objects that goroutines may share.
// A [Polygon] is an area on the globe, and [Zones] is an index of many.
// [Fences] holds both objects and zones, and reports who enters and leaves which.
//
// # Costs
//
// Costs are given in terms of n, the number of points, and the depth of the
// tree. The depth is about log₄ n for points that are spread out or clustered.
// It does not depend on the order of insertion, and a run of cells that
// separate no points counts as one level. At worst it is the number of times
// that the bounds must be halved to part the closest two points.
package quadtree
