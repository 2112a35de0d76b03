package region

import "testing"

func TestBoxRelatesAsItsPointsDo(t *testing.T) {
	var boxes []Box
	for i := range 4 * 4 * 4 * 4 {
		if b := (Box{float64(i % 4), float64(i / 4 % 4), float64(i / 16 % 4), float64(i / 64)}); b.South <= b.North {
			boxes = append(boxes, b)
		}
	}
	for _, b := range boxes {
		for _, cell := range boxes {
			seen := map[bool]bool{}
			for lat := cell.South; lat <= cell.North; lat += 0.5 {
				for lon := cell.West; lon <= cell.East; lon += 0.5 {
					inGap := b.East < lon && lon < b.West || b.West <= b.East && (lon < b.West || lon > b.East)
					seen[b.South <= lat && lat <= b.North && !inGap] = true
				}
			}
			if got := b.Relate(cell); len(seen) > 0 && (seen[true] != (got != Outside) || seen[false] != (got != Inside)) {
				t.Fatalf("%v gives %v for %v", b, got, cell)
			}
		}
	}
}
