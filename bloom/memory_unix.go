//go:build unix

package bloom

import "syscall"

// checkMemory asks the system for size bytes, and gives them back untouched.
// A refusal here is an error, but inside make it would end the program.
func checkMemory(size int) error {
	if size < 64<<20 { // the heap itself grows by this much at a time
		return nil
	}
	b, err := syscall.Mmap(-1, 0, size, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_ANON|syscall.MAP_PRIVATE)
	if err != nil {
		return err
	}
	return syscall.Munmap(b)
}
