// Package exampletest gives a package's Examples a real server, so that their
// output can be checked. The tests that do it no harm share it.
package exampletest

import (
	"flag"
	"fmt"
	"log"
	"os"
	"runtime"
	"slices"
	"testing"

	"github.com/sysalgo/sysalgo/internal/testenv/engine"
)

// address is that of the server which Main started, or empty.
var address string

// Address returns the address of the package's server, or skips the test.
func Address(t testing.TB) string {
	t.Helper()
	if address == "" {
		t.Skip("the package has no server")
	}
	return address
}

// ParseFlags parses the test's flags. Unless told otherwise it lets eight tests
// run at once, however few the processors, since they mostly wait for servers.
func ParseFlags() {
	_ = flag.Set("test.parallel", "8") // the testing package has defined it
	flag.Parse()
}

// Main runs the tests with an environment variable set to the address that
// start returns. If start skips, so do the Examples.
func Main(m *testing.M, variable string, start func(engine.T) string) {
	ParseFlags()
	var h host
	defer h.close()
	if flag.Lookup("test.fuzzworker").Value.String() != "true" {
		done := make(chan struct{})
		go func() { // its own goroutine, so that Skipf can end it
			defer close(done)
			address = start(&h)
		}()
		<-done
	}
	err := os.Setenv(variable, address)
	if address == "" {
		err = flag.Set("test.skip", "^Example")
	}
	if err != nil {
		h.Fatalf("%v", err)
	}
	m.Run()
}

// A host stands in for a test, where there is none yet.
type host struct{ cleanups []func() }

func (h *host) Helper()          {}
func (h *host) Cleanup(f func()) { h.cleanups = append(h.cleanups, f) }

func (h *host) Skipf(format string, args ...any) {
	fmt.Println("skipping what needs a server:", fmt.Sprintf(format, args...))
	runtime.Goexit()
}

func (h *host) Fatalf(format string, args ...any) {
	h.close()
	log.Fatalf(format, args...)
}

func (h *host) close() {
	for _, cleanup := range slices.Backward(h.cleanups) {
		cleanup()
	}
}
