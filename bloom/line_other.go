//go:build !amd64 || purego || race

package bloom

func containsKey(f *Filter, key []byte) bool   { return containsKeyPlain(f, key) }
func addKey(f *Filter, key []byte) bool        { return addKeyPlain(f, key) }
func suspects(ls layers, h1, h2 uint64) uint64 { return suspectsPlain(ls, h1, h2) }
func has(l *line, bits uint64) bool            { return hasPlain(l, bits) }
func hasShared(l *line, bits uint64) bool      { return hasAtomic(l, bits) }
func set(l *line, bits uint64) bool            { return setPlain(l, bits) }
func hasEach(probes []probe, found []bool)     { hasEachPlain(probes, found) }
func setEach(probes []probe, changed []bool)   { setEachPlain(probes, changed) }
