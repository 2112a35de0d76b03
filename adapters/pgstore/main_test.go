package pgstore

import (
	"testing"

	"github.com/sysalgo/sysalgo/adapters/internal/exampletest"
	"github.com/sysalgo/sysalgo/internal/testenv/engine"
)

func TestMain(m *testing.M) {
	exampletest.Main(m, "DATABASE_URL", func(t engine.T) string { return engine.Postgres(t).URL })
}
