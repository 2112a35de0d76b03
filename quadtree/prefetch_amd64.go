//go:build !purego

package quadtree

import (
	"unsafe"

	"github.com/sysalgo/sysalgo/internal/region"
)

// prefetch asks the processor to start loading what n points to. A walk that
// does so for several nodes waits for memory once, not once for each.
func (n *node[T]) prefetch() {
	if n.branch != nil {
		prefetchBytes(unsafe.Pointer(n.branch), unsafe.Sizeof(*n.branch))
	} else {
		prefetchSlice(n.items)
	}
}

func prefetchSlice[E any](s []E) {
	if len(s) > 0 {
		const most = 2048 // after this much, the processor reads ahead by itself
		prefetchBytes(unsafe.Pointer(&s[0]), min(most, uintptr(len(s))*unsafe.Sizeof(s[0])))
	}
}

// prefetchShape does the same for a polygon, and for the edges that a small one
// keeps right behind it.
func prefetchShape(p *region.Polygon) { prefetchBytes(unsafe.Pointer(p), 576) }

// prefetchBytes is only a hint: it reads nothing and cannot fault.
//
//go:noescape
func prefetchBytes(p unsafe.Pointer, size uintptr)
