//go:build !purego && !go1.27

package geohash

import (
	"testing"

	"golang.org/x/sys/cpu"
)

func TestEveryRoutineAgreesWithPlainGo(t *testing.T) {
	routines := map[string]func(LatLon, int) (Hash, error){"stack": encodeOnStack, "square": encodeBySquare}
	if cpu.X86.HasBMI2 {
		routines["deposit"] = encodeByDeposit
	}
	rng := newRand()
	for i := range 20_000 {
		p, chars := randomPoint(rng), rng.IntN(MaxChars+2)
		switch i % 4 {
		case 0:
			p = borderPoint(rng)
		case 1:
			p = LatLon{p.Lat * 1.1, p.Lon * 1.1}
		}
		want, wantErr := encodePlain(p, chars)
		for name, routine := range routines {
			if got, err := routine(p, chars); got != want || (err == nil) != (wantErr == nil) {
				t.Fatalf("%s: %v at %d gives %v, %v; want %v, %v", name, p, chars, got, err, want, wantErr)
			}
		}
	}
}

// The jump to plain Go must leave a stack that can be walked and moved.
func TestEncodeWhileTheStackGrows(t *testing.T) {
	var descend func(depth int)
	descend = func(depth int) {
		if _, err := Encode(LatLon{Lat: 91}, 5); err == nil {
			t.Error("no error")
		} else if depth > 0 {
			descend(depth - 1)
		}
	}
	descend(3000)
}
