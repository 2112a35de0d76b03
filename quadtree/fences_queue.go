package quadtree

import "time"

// An objectQueue holds the objects of a Fences by ID, and in a linked list in the
// order of their last moves. So the objects that expire are always at its front.
type objectQueue[K comparable] struct {
	byID           map[K]*tracked[K]
	peak           int // the most objects that this map has held
	oldest, newest *tracked[K]
	start          time.Time // from which the times of moves are counted
}

// A tracked is one object.
type tracked[K comparable] struct {
	id           K
	at           LatLon
	moved        time.Duration // since the queue's start; negative if it was loaded
	older, newer *tracked[K]
}

// now returns the time since the start. Setting the system's clock does not change it.
func (q *objectQueue[K]) now() time.Duration {
	if q.start.IsZero() {
		q.start = time.Now()
	}
	return time.Since(q.start)
}

// add takes a new object, which must have moved no earlier than any other.
func (q *objectQueue[K]) add(o *tracked[K]) {
	if q.byID == nil {
		q.byID = map[K]*tracked[K]{}
	}
	q.byID[o.id] = o
	q.peak = max(q.peak, len(q.byID))
	q.link(o)
}

func (q *objectQueue[K]) move(o *tracked[K], at LatLon, now time.Duration) {
	o.at, o.moved = at, now
	q.unlink(o)
	q.link(o)
}

func (q *objectQueue[K]) remove(o *tracked[K]) {
	q.unlink(o)
	delete(q.byID, o.id)
	q.byID, q.peak = shrunk(q.byID, q.peak)
}

// link makes o the newest.
func (q *objectQueue[K]) link(o *tracked[K]) {
	if q.newest == nil {
		q.oldest = o
	} else {
		q.newest.newer = o
	}
	o.older, o.newer, q.newest = q.newest, nil, o
}

func (q *objectQueue[K]) unlink(o *tracked[K]) {
	if o.older == nil {
		q.oldest = o.newer
	} else {
		o.older.newer = o.newer
	}
	if o.newer == nil {
		q.newest = o.older
	} else {
		o.newer.older = o.older
	}
}
