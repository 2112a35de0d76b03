package geohash

import "testing"

func benchPoints() []LatLon {
	rng := newRand()
	points := make([]LatLon, 1024)
	for i := range points {
		points[i] = randomPoint(rng)
	}
	return points
}

func BenchmarkEncode(b *testing.B) {
	points := benchPoints()
	b.Run("chars=12/impl=sysalgo", func(b *testing.B) {
		var text []byte
		for i := uint(0); b.Loop(); i++ {
			h, _ := Encode(points[i%1024], MaxChars)
			text, _ = h.AppendText(text[:0])
		}
	})
	b.Run("chars=12/impl=bisection", func(b *testing.B) {
		for i := uint(0); b.Loop(); i++ {
			bisect(points[i%1024], MaxChars)
		}
	})
}

func BenchmarkAppendEncoded(b *testing.B) {
	points, hashes := benchPoints(), make([]Hash, 1024)
	b.Run("n=1024/impl=sysalgo", func(b *testing.B) {
		for b.Loop() {
			hashes, _ = AppendEncoded(hashes[:0], points, MaxChars)
		}
	})
	b.Run("n=1024/impl=loop", func(b *testing.B) {
		for b.Loop() {
			for i, p := range points {
				hashes[i], _ = Encode(p, MaxChars)
			}
		}
	})
}

func BenchmarkCoverCircle(b *testing.B) {
	points := benchPoints()
	b.Run("cells=64/impl=sysalgo", func(b *testing.B) {
		for i := uint(0); b.Loop(); i++ {
			_, _ = CoverCircle(points[i%1024], 5000, 64)
		}
	})
}
