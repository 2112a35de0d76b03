package quadtree

import (
	"cmp"
	"math/bits"
	"slices"
)

// A Hit is one result of a search by distance. P is [Point] or [LatLon].
type Hit[P, T any] struct {
	Point    P
	Value    T
	Distance float64 // in the plane's units, or in meters on the globe
}

func nearerFirst[P, T any](a, b Hit[P, T]) int { return cmp.Compare(a.Distance, b.Distance) }

// sortHits sorts by distance. That is most of the work in a search by radius, and
// slices.SortFunc pays for a call and a hard jump at every comparison.
func sortHits[P, T any](hits []Hit[P, T]) { quicksort(hits, 2*bits.Len(uint(len(hits)))) }

// quicksort hands ties and runs of bad pivots to slices.SortFunc, so it takes
// O(n log n) time on any input.
func quicksort[P, T any](hits []Hit[P, T], depth int) {
	for ; len(hits) > 12; depth-- {
		a, b, c := hits[0].Distance, hits[len(hits)/2].Distance, hits[len(hits)-1].Distance
		pivot, n := max(min(a, b), min(max(a, b), c)), 0
		for i, hit := range hits {
			hits[i], hits[n] = hits[n], hit
			n += bit(hit.Distance < pivot)
		}
		if n == 0 || depth == 0 {
			slices.SortFunc(hits, nearerFirst)
			return
		}
		quicksort(hits[:n], depth-1)
		hits = hits[n:]
	}
	for i, hit := range hits {
		insertSorted(hits[:i+1], hit)
	}
}

// insertSorted overwrites the last of the hits, whose others are sorted, and moves the
// new one up to its place.
func insertSorted[P, T any](hits []Hit[P, T], hit Hit[P, T]) {
	i := len(hits) - 1
	for ; i > 0 && hits[i-1].Distance > hit.Distance; i-- {
		hits[i] = hits[i-1]
	}
	hits[i] = hit
}

// siftDown overwrites heap[i] with hit and moves it down to its place.
func siftDown[P, T any](heap []Hit[P, T], i int, hit Hit[P, T]) {
	for child := 2*i + 1; child < len(heap); child = 2*i + 1 {
		if child+1 < len(heap) {
			child += bit(heap[child+1].Distance > heap[child].Distance)
		}
		if heap[child].Distance <= hit.Distance {
			break
		}
		heap[i] = heap[child]
		i = child
	}
	heap[i] = hit
}
