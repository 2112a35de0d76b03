package consistent

// A point holds a 32-bit position above the number of its owner.
type point uint64

func newPoint(position uint32, owner int) point { return point(position)<<32 | point(owner) }

func (p point) position() uint32 { return uint32(p >> 32) }
func (p point) owner() int       { return int(uint32(p)) }

// sortByPosition returns the points in order of position, and keeps the order of
// those that collide. It is a radix sort, and uses its argument as scratch space.
func sortByPosition(points []point) []point {
	sorted := make([]point, len(points))
	for shift := 32; shift < 64; shift += 8 {
		var starts [256 + 1]int
		for _, p := range points {
			starts[int(uint8(p>>shift))+1]++
		}
		for digit := range 256 {
			starts[digit+1] += starts[digit]
		}
		for _, p := range points {
			digit := uint8(p >> shift)
			sorted[starts[digit]] = p
			starts[digit]++
		}
		points, sorted = sorted, points
	}
	return points
}

// merge adds the sorted points of b to those of a, and keeps the order.
func merge(a, b []point) []point {
	i := len(a) - 1
	a = append(a, b...)
	for j := len(b) - 1; j >= 0; j-- {
		for ; i >= 0 && a[i] > b[j]; i-- {
			a[i+j+1] = a[i]
		}
		a[i+j+1] = b[j]
	}
	return a
}
