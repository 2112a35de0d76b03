package quadtree

import (
	"github.com/sysalgo/sysalgo/internal/frame"
	"github.com/sysalgo/sysalgo/internal/region"
)

var polygonFormat = frame.Format{Name: "quadtree", Magic: "SAQP", Version: 1}

// MarshalBinary returns the rings of p exactly as they were given, with a
// checksum. It is also the form that gob uses.
func (p Polygon) MarshalBinary() ([]byte, error) { return polygonFormat.Marshal(p.encode) }

// UnmarshalBinary reverses MarshalBinary. After an error, p is as it was.
func (p *Polygon) UnmarshalBinary(data []byte) error {
	var loaded *Polygon
	if err := polygonFormat.Unmarshal(data, func(r *frame.Reader) { loaded = decodePolygon(r) }); err != nil {
		return err
	}
	*p = *loaded
	return nil
}

// encode adds the rings of p, which may be nil, to a body.
func (p *Polygon) encode(w *frame.Writer) {
	parts := p.region().Parts()
	w.Uvarint(uint64(len(parts)))
	for _, rings := range parts {
		w.Uvarint(uint64(len(rings)))
		for _, ring := range rings {
			w.Uvarint(uint64(len(ring)))
			for _, at := range ring {
				encodeLatLon(w, at)
			}
		}
	}
}

// decodePolygon reads what encode wrote. After a failure of r the result is empty.
func decodePolygon(r *frame.Reader) *Polygon {
	point := func() LatLon { return decodeLatLon(r) }
	ring := func() []LatLon { return decodeList(r, point) }
	parts := decodeList(r, func() [][]LatLon { return decodeList(r, ring) })
	if r.Err() != nil || parts == nil {
		return new(Polygon)
	}
	shape, err := region.NewPolygon(parts...)
	if err != nil {
		r.Corruptf("%v", err)
	}
	return &Polygon{shape}
}

// decodeList reads a count, then that many items. The list grows as they arrive,
// so a false count costs little.
func decodeList[T any](r *frame.Reader, item func() T) (list []T) {
	for n := r.Uvarint(); n > 0 && r.Err() == nil; n-- {
		list = append(list, item())
	}
	return list
}
