// Package shortenerbench measures the shortener on its bbolt store.
package shortenerbench

import (
	"sync"

	"github.com/sysalgo/sysalgo/bench/internal/measure"
)

// Suite holds the comparisons. The tenfold group writes about 3 GB to the
// temporary folder.
var Suite = measure.Suite{Name: "shortener", Groups: []measure.Group{
	{Name: "redirect", Run: redirect},
	{Name: "cache", Run: cache},
	{Name: "memory", Run: memory},
	{Name: "create", Run: create},
	{Name: "growth", Run: growth},
	{Name: "tenfold", Run: tenfold, Long: true},
	{Name: "input", Run: input},
	{Name: "visits", Run: statistics},
}}

// together calls f(0) to f(n-1) at once, and returns the sum of their results.
func together(s *measure.Session, n int, f func(i int) (uint64, error)) (sum uint64) {
	results, errs := make([]uint64, n), make([]error, n)
	var wg sync.WaitGroup
	for i := range n {
		wg.Go(func() { results[i], errs[i] = f(i) })
	}
	wg.Wait()
	for i := range n {
		s.Check(errs[i])
		sum += results[i]
	}
	return sum
}
