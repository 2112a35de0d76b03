package bloom

import (
	"math"

	"github.com/sysalgo/sysalgo/bloom/internal/line"
	"github.com/sysalgo/sysalgo/internal/bloomlayout"
)

// Stats describes a filter.
type Stats struct {
	Bits       uint64  // the size
	Capacity   uint64  // the n that it was made with
	TargetRate float64 // the p that it was made with

	// EstimatedKeys is the number of distinct keys added, judged from the bits
	// that are set. Once every bit is set, it rises no further.
	EstimatedKeys uint64

	// ErrorRate is the present chance that a key which was never added is
	// reported present. It is computed from the bits, not from EstimatedKeys.
	ErrorRate float64

	// Full reports that ErrorRate is above TargetRate, or that the filter has no
	// room left: a Growing or a Window needed another layer and could not have one,
	// or a Deletable holds n keys. A full filter still finds every key that it took.
	Full bool
}

// Stats measures the filter, in time proportional to its size.
func (f *Filter) Stats() Stats {
	if f.isZero() {
		return Stats{}
	}
	var ones uint64
	var rate float64
	for segment := range f.shape.Segments {
		segmentRate := 1.0
		for column := range f.shape.Probes {
			top := segment*f.shape.SegmentLines() + column
			var sum float64
			for row := range f.shape.Rows {
				set, chance := line.CountShared(f.line(top + row*f.shape.Probes))
				ones += set
				sum += chance
			}
			segmentRate = float64(segmentRate * (sum / float64(f.shape.Rows)))
		}
		rate += segmentRate
	}
	size := 64 * f.shape.Words()
	rate /= float64(f.shape.Segments)
	return Stats{
		Bits:          size,
		Capacity:      f.shape.Capacity,
		TargetRate:    f.shape.Rate,
		EstimatedKeys: estimateKeys(ones, size, f.shape.Probes*bloomlayout.LineWords),
		ErrorRate:     rate,
		Full:          rate > f.shape.Rate,
	}
}

// Stats is like [Filter.Stats].
func (s *SyncFilter) Stats() Stats { return s.load().Stats() }

// estimateKeys returns the number of keys that would, on average, set ones of
// size bits. Each key leaves a given bit clear with chance 1 - perKey/size.
func estimateKeys(ones, size, perKey uint64) uint64 {
	fill := float64(min(ones, size-1)) / float64(size)
	return uint64(math.Round(math.Log1p(-fill) / math.Log1p(-float64(perKey)/float64(size))))
}
