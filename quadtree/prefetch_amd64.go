//go:build !purego

package quadtree

import "unsafe"

// prefetch asks the processor to start loading what n points to. A walk that
// does so for several nodes waits for memory once, not once for each.
func (n *node[T]) prefetch() {
	if n.branch != nil {
		prefetchBytes(unsafe.Pointer(n.branch), unsafe.Sizeof(*n.branch))
	} else if len(n.items) > 0 {
		const most = 2048 // after this much, the processor reads ahead by itself
		prefetchBytes(unsafe.Pointer(&n.items[0]), min(most, uintptr(len(n.items))*unsafe.Sizeof(n.items[0])))
	}
}

// prefetchBytes is only a hint: it reads nothing and cannot fault.
//
//go:noescape
func prefetchBytes(p unsafe.Pointer, size uintptr)
