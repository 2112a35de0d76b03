package conformance

import (
	"fmt"
	"slices"

	"github.com/sysalgo/sysalgo/bitmap"
)

var bitmapTypes = []subject{
	saved[bitmap.Bitmap, *bitmap.Bitmap]{
		add:  func(b *bitmap.Bitmap, i int) { b.Add(uint64(i)<<(i%2*20) + 1) },
		list: func(b *bitmap.Bitmap) string { return fmt.Sprint(slices.Collect(b.All())) },
	},
	saved[bitmap.Counter[string], *bitmap.Counter[string]]{
		add: func(c *bitmap.Counter[string], i int) { c.Add(key(i/2), uint64(i)) },
		list: func(c *bitmap.Counter[string]) string {
			return eachItem(func(i int) []uint64 { return c.AppendFrom(nil, key(i), 0, 9) })
		},
		shared: true,
	},
}
