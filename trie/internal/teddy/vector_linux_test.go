package teddy

import (
	"os"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
)

// The text lies against a page that may not be read, at one end and then the other.
func TestReadsNothingOutsideTheText(t *testing.T) {
	size := os.Getpagesize()
	pages, err := syscall.Mmap(-1, 0, 3*size, syscall.PROT_NONE, syscall.MAP_ANON|syscall.MAP_PRIVATE)
	require.NoError(t, err)
	defer func() { require.NoError(t, syscall.Munmap(pages)) }()
	page := pages[size : 2*size]
	require.NoError(t, syscall.Mprotect(page, syscall.PROT_READ|syscall.PROT_WRITE))
	for _, p := range []string{"a", "needle", "a needle that is longer than any window"} {
		for n := range 130 {
			check(t, []string{p}, false, page[:n])
			check(t, []string{p}, false, page[size-n:])
		}
	}
}
