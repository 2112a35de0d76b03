package bloom

func (l *line) has(bits uint64) bool { return l.hasPlain(bits) }
func (l *line) set(bits uint64) bool { return l.setPlain(bits) }
