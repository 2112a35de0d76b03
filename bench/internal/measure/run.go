package measure

import (
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"runtime"
	"runtime/debug"
	"strings"
	"time"
)

// ErrSkipped is what the error of a group matches if its engine is not installed.
var ErrSkipped = errors.New("skipped")

// A Pattern chooses suites, their groups and their rows. The zero Pattern chooses all.
type Pattern [3]*regexp.Regexp

// ParsePattern reads SUITE/GROUP/ROW. Each part is a regular expression, and one
// that is empty or left off matches everything.
func ParsePattern(text string) (p Pattern, err error) {
	for i, part := range strings.SplitN(text, "/", len(p)) {
		if p[i], err = regexp.Compile(part); err != nil {
			return Pattern{}, err
		}
	}
	return p, nil
}

// matches reports whether p chooses a suite, a group of it, or a row of that.
func (p Pattern) matches(names ...string) bool {
	for i, name := range names {
		if p[i] != nil && !p[i].MatchString(name) {
			return false
		}
	}
	return true
}

// A Config says what to run, and how.
type Config struct {
	Pattern  Pattern
	Rounds   int       // the most that a race has
	Progress io.Writer // gets a line for each group
}

// A Result holds what a suite measured.
type Result struct {
	Name    string
	NoBar   bool
	Timings []Timing
	Figures []Figure
}

// Run checks and times the races of a suite. It returns an error for each group
// that failed or was skipped, and such a group does not stop the others.
func Run(suite Suite, c Config) (Result, []error) {
	result := Result{Name: suite.Name, NoBar: suite.NoBar}
	var errs []error
	for _, g := range suite.Groups {
		if !c.Pattern.matches(suite.Name, g.Name) {
			continue
		}
		host, start := new(console), time.Now()
		s := &Session{host: host}
		s.race = func(r race) {
			if c.Pattern.matches(suite.Name, g.Name, r.name) {
				s.Check(r.check())
				result.Timings = append(result.Timings, r.time(c.Rounds))
			}
		}
		s.figure = func(f Figure) {
			if c.Pattern.matches(suite.Name, g.Name, f.Name) {
				result.Figures = append(result.Figures, f)
			}
		}
		if err := host.run(func() { g.Run(s) }); err != nil {
			errs = append(errs, fmt.Errorf("%s/%s: %w", suite.Name, g.Name, err))
		}
		debug.FreeOSMemory()
		fmt.Fprintf(c.Progress, "%s/%s took %.1f s\n", suite.Name, g.Name, time.Since(start).Seconds())
	}
	return result, errs
}

// A console is the host of one group outside a test.
type console struct {
	cleanups []func()
	err      error
}

// run calls f, and returns the reason if it failed or was skipped.
func (c *console) run(f func()) error {
	done := make(chan struct{})
	go func() { // its own goroutine, so that Fatalf can end it
		defer close(done)
		defer func() {
			if p := recover(); p != nil {
				c.err = fmt.Errorf("%v\n%s", p, debug.Stack())
			}
			for _, cleanup := range c.cleanups {
				defer cleanup()
			}
		}()
		f()
	}()
	<-done
	return c.err
}

func (c *console) Helper()          {}
func (c *console) Cleanup(f func()) { c.cleanups = append(c.cleanups, f) }

func (c *console) Fatalf(format string, args ...any) {
	c.err = fmt.Errorf(format, args...)
	runtime.Goexit()
}

func (c *console) Skipf(format string, args ...any) {
	c.Fatalf("%w: %s", ErrSkipped, fmt.Sprintf(format, args...))
}

func (c *console) TempDir() string {
	dir := Must(os.MkdirTemp("", "sysalgo-bench"))
	c.Cleanup(func() { _ = os.RemoveAll(dir) })
	return dir
}
