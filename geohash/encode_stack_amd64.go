//go:build !purego && go1.27

package geohash

func encode(p LatLon, chars int) (Hash, error) { return encodeOnStack(p, chars) }
