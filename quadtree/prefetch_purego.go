//go:build !amd64 || purego

package quadtree

import "github.com/sysalgo/sysalgo/internal/region"

// prefetch is only a hint, and plain Go has no way to give it.
func (n *node[T]) prefetch() {}

func prefetchShape(*region.Polygon) {}

func prefetchSlice[E any]([]E) {}
