package keytable

import (
	"time"

	"github.com/sysalgo/sysalgo/ratelimit/internal/rate"
)

// A Deadline is a time at which to look at the key with this ID again.
type Deadline struct {
	At time.Duration
	ID uint64
}

// A Heap is a binary heap with the earliest deadline first.
// It does not use container/heap, which would allocate for each push.
type Heap []Deadline

// Earliest returns the time of the first deadline, or Never.
func (h Heap) Earliest() time.Duration {
	if len(h) == 0 {
		return rate.Never
	}
	return h[0].At
}

// Push adds d.
func (h *Heap) Push(d Deadline) {
	*h = append(*h, d)
	s := *h
	i := len(s) - 1
	for i > 0 && s[(i-1)/2].At > d.At {
		s[i] = s[(i-1)/2]
		i = (i - 1) / 2
	}
	s[i] = d
}

// Pop removes the earliest deadline.
func (h *Heap) Pop() {
	last := len(*h) - 1
	d := (*h)[last]
	*h = (*h)[:last]
	if last > 0 {
		h.replaceFirst(d)
	}
}

// replaceFirst removes the earliest deadline and adds d.
func (h *Heap) replaceFirst(d Deadline) {
	s, i := *h, 0
	for child := 1; child < len(s); child = 2*i + 1 {
		if child+1 < len(s) && s[child+1].At < s[child].At {
			child++
		}
		if d.At <= s[child].At {
			break
		}
		s[i], i = s[child], child
	}
	s[i] = d
}
