package keytable

import "time"

// A refill says that the key with this id is in debt until at least this time.
type refill struct {
	at time.Duration
	id uint64
}

// A refillHeap is a binary heap with the earliest refill first.
// It does not use container/heap, which would allocate for each push.
type refillHeap []refill

func (h *refillHeap) push(r refill) {
	*h = append(*h, r)
	s := *h
	i := len(s) - 1
	for i > 0 && s[(i-1)/2].at > r.at {
		s[i] = s[(i-1)/2]
		i = (i - 1) / 2
	}
	s[i] = r
}

// pop removes the earliest refill.
func (h *refillHeap) pop() {
	last := len(*h) - 1
	r := (*h)[last]
	*h = (*h)[:last]
	if last > 0 {
		h.replaceFirst(r)
	}
}

// replaceFirst removes the earliest refill and adds r.
func (h *refillHeap) replaceFirst(r refill) {
	s, i := *h, 0
	for child := 1; child < len(s); child = 2*i + 1 {
		if child+1 < len(s) && s[child+1].at < s[child].at {
			child++
		}
		if r.at <= s[child].at {
			break
		}
		s[i], i = s[child], child
	}
	s[i] = r
}
