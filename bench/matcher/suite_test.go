package matcherbench

import (
	"testing"

	"github.com/sysalgo/sysalgo/bench/internal/measure"
)

func TestSuite(t *testing.T) { measure.Test(t, Suite) }

func BenchmarkSuite(b *testing.B) { measure.Benchmark(b, Suite) }
