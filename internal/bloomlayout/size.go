package bloomlayout

import (
	"fmt"
	"math"
)

// Every machine must reach the same shape, or filters made on two of them could
// not be merged. So this file uses only arithmetic that IEEE 754 rounds exactly,
// and converts each product to float64, which forbids a fused multiply-add.

const (
	// A line that holds this many keys is all ones, so no filter is smaller.
	maxKeysPerLine = 512
	// A key gets another probe only if the filter would otherwise be this many
	// times the size of a classic Bloom filter.
	maxOverhead = 1.12
)

// Size returns the shape of a filter that holds n keys at an error rate of p.
func Size(n uint64, p float64) (Shape, error) { return SizeWithin(n, p, maxOverhead) }

// SizeWithin is Size for a filter that may be overhead times the size of a
// classic one, if that saves a probe.
func SizeWithin(n uint64, p, overhead float64) (Shape, error) {
	switch {
	case n == 0:
		return Shape{}, fmt.Errorf("capacity %d is less than 1", n)
	case !(p > 0 && p < 1): // written this way to catch NaN
		return Shape{}, fmt.Errorf("error rate %v is outside (0, 1)", p)
	case p < MinRate:
		return Shape{}, fmt.Errorf("error rate %v is below the limit of %v", p, MinRate)
	}
	best := Shape{Capacity: n, Rate: p}
	if n/maxKeysPerLine <= MaxBytes/LineBytes {
		best.Probes, best.Rows = chooseProbes(n, p, overhead)
		best.Segments = ceilDiv(best.Rows, maxSegmentLines/best.Probes)
		best.Rows = ceilDiv(best.Rows, best.Segments)
	}
	if best.Segments == 0 || best.Lines() > MaxBytes/LineBytes {
		return Shape{}, fmt.Errorf("%d keys at error rate %v need more than the limit of %d bytes", n, p, uint64(MaxBytes))
	}
	return best, nil
}

// chooseProbes returns the fewest probes that stay within the overhead, or else
// those that take the least room, and the rows that they need in all.
func chooseProbes(n uint64, p, overhead float64) (probes, rows uint64) {
	classicLines := float64(n) * -log2(p) / math.Ln2 / (8 * LineBytes)
	// Past one in 100,000 for each probe, lines are too empty to be a good use of room.
	probes = 1
	for reach := 1e-5; reach > p; reach *= 1e-5 {
		probes++
	}
	rows = fewestRows(n, p, probes)
	for probes < maxProbes && float64(probes*rows) > overhead*classicLines {
		fewer := fewestRows(n, p, probes+1)
		if (probes+1)*fewer >= probes*rows {
			break
		}
		probes, rows = probes+1, fewer
	}
	return probes, rows
}

// fewestRows returns the fewest rows that deliver the rate p.
func fewestRows(n uint64, p float64, probes uint64) uint64 {
	// A hundredth is held back. Half of it covers the uneven share of keys among
	// segments, and a bloom.Window spends the other half on its layers for a rush.
	enough := func(rows uint64) bool { return unluckyRate(n, rows, probes) <= 0.99*p }
	lo := ceilDiv(n, maxKeysPerLine)
	hi := lo
	for !enough(hi) {
		lo, hi = hi+1, 2*hi
	}
	for lo < hi {
		if mid := (lo + hi) / 2; enough(mid) {
			hi = mid
		} else {
			lo = mid + 1
		}
	}
	return hi
}

// unluckyRate returns the error rate of a filter whose n keys fell four
// standard deviations worse than average. Large filters hardly vary, but one
// of a few lines can be far from the average.
func unluckyRate(n, rows, probes uint64) float64 {
	mean, square := lineMoments(n, rows)
	// A column's rate is the average of its lines' rates, and the filter's is
	// the product of its columns'.
	variance := (square - float64(mean*mean)) / float64(rows)
	square = pow(float64(mean*mean)+variance, probes)
	mean = pow(mean, probes)
	return mean + float64(4*math.Sqrt(max(square-float64(mean*mean), 0)))
}

// lineMoments returns the expected error rate of one line, and the expected
// square of it, when n keys fall among a column of rows lines.
func lineMoments(n, rows uint64) (mean, square float64) {
	if rows == 1 {
		return loadedLineMoments(n)
	}
	// The number of keys in a line is binomial. Its terms are scaled so that
	// the first is 1, and the tail past the last one summed is too small to count.
	weight, total := 1.0, 0.0
	for keys := range min(n, 2*(n/rows)+40) + 1 {
		m, s := loadedLineMoments(keys)
		mean += float64(weight * m)
		square += float64(weight * s)
		total += weight
		weight = weight * float64(n-keys) / (float64(keys+1) * float64(rows-1))
	}
	return mean / total, square / total
}

// loadedLineMoments is lineMoments for a line that holds a known number of keys.
func loadedLineMoments(keys uint64) (mean, square float64) {
	one := 1 - pow(63.0/64, keys)                // the chance that a given bit is set
	both := one + one - 1 + pow(62.0/64, keys)   // and that two given bits of a word are
	fillSquared := (one + float64(63*both)) / 64 // the expected square of the share of a word that is set
	return pow(one, LineWords), pow(fillSquared, LineWords)
}

func pow(x float64, n uint64) float64 {
	result := 1.0
	for ; n > 0; n /= 2 {
		if n%2 == 1 {
			result = float64(result * x)
		}
		x = float64(x * x)
	}
	return result
}

// log2 finds 24 bits of the logarithm by squaring. The last digit of
// [math.Log2] differs between machines.
func log2(x float64) float64 {
	frac, exp := math.Frexp(x)
	for range 24 {
		var carry int
		frac, carry = math.Frexp(frac * frac)
		exp = 2*exp + carry
	}
	return float64(exp) / (1 << 24)
}

func ceilDiv(a, b uint64) uint64 { return (a + b - 1) / b }
