//go:build !amd64 || purego

package quadtree

// prefetch is only a hint, and plain Go has no way to give it.
func (n *node[T]) prefetch() {}
