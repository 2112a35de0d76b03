//go:build !unix

package bloom

func checkMemory(int) error { return nil }
