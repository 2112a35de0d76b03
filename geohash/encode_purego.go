//go:build !amd64 || purego

package geohash

func encode(p LatLon, chars int) (Hash, error) { return encodePlain(p, chars) }

func encodeGroups([]Hash, []LatLon, int) int { return 0 }
