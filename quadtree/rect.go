package quadtree

import "math"

// A Point is a position on a plane.
type Point struct{ X, Y float64 }

// A Rect is the points from Min to Max, edges included. It is empty if Min
// exceeds Max on either axis, or if any coordinate is NaN.
type Rect struct{ Min, Max Point }

func (r Rect) empty() bool {
	return !(r.Min.X <= r.Max.X && r.Min.Y <= r.Max.Y)
}

func (r *Rect) holds(p Point) bool {
	return r.Min.X <= p.X && p.X <= r.Max.X && r.Min.Y <= p.Y && p.Y <= r.Max.Y
}

// owns is holds without the upper edges, which belong to the next cell.
func (r *Rect) owns(p Point) bool {
	return r.Min.X <= p.X && p.X < r.Max.X && r.Min.Y <= p.Y && p.Y < r.Max.Y
}

func (r *Rect) covers(o *Rect) bool {
	return r.Min.X <= o.Min.X && o.Max.X <= r.Max.X && r.Min.Y <= o.Min.Y && o.Max.Y <= r.Max.Y
}

func (r *Rect) meets(o *Rect) bool {
	return r.Min.X <= o.Max.X && o.Min.X <= r.Max.X && r.Min.Y <= o.Max.Y && o.Min.Y <= r.Max.Y
}

// with returns the smallest rectangle that holds both r and p.
func (r Rect) with(p Point) Rect {
	if p.X < r.Min.X {
		r.Min.X = p.X
	}
	if p.X > r.Max.X {
		r.Max.X = p.X
	}
	if p.Y < r.Min.Y {
		r.Min.Y = p.Y
	}
	if p.Y > r.Max.Y {
		r.Max.Y = p.Y
	}
	return r
}

// center returns the point at which a cell splits.
func (r Rect) center() Point {
	return Point{midpoint(r.Min.X, r.Max.X), midpoint(r.Min.Y, r.Max.Y)}
}

// midpoint is above lo unless lo equals hi, so it parts even adjacent floats.
// Halving before adding cannot overflow.
func midpoint(lo, hi float64) float64 {
	if m := float64(lo/2) + float64(hi/2); lo < m && m <= hi {
		return m
	}
	return hi
}

// The bits of a quadrant's number.
const (
	east  = 1
	north = 2
)

// quadrant numbers the quarter around mid in which p lies.
func quadrant(mid, p Point) int {
	return bit(p.X >= mid.X)*east | bit(p.Y >= mid.Y)*north
}

// bit compiles to no jump, which matters where b is a coin toss.
func bit(b bool) int {
	if b {
		return 1
	}
	return 0
}

// quarter returns quadrant q of r, split at mid.
func (r Rect) quarter(mid Point, q int) Rect {
	if q&east != 0 {
		r.Min.X = mid.X
	} else {
		r.Max.X = mid.X
	}
	if q&north != 0 {
		r.Min.Y = mid.Y
	} else {
		r.Max.Y = mid.Y
	}
	return r
}

// narrow quarters the cell r until its next split would cut through box, which
// must be more than a single point.
func (r Rect) narrow(box Rect) Rect {
	for {
		mid := r.center()
		q := quadrant(mid, box.Min)
		if q != quadrant(mid, box.Max) {
			return r
		}
		r = r.quarter(mid, q)
	}
}

func (p Point) finite() bool {
	return math.Abs(p.X) <= math.MaxFloat64 && math.Abs(p.Y) <= math.MaxFloat64
}
