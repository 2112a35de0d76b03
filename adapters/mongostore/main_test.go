package mongostore

import (
	"testing"

	"github.com/sysalgo/sysalgo/adapters/internal/exampletest"
	"github.com/sysalgo/sysalgo/internal/testenv/engine"
)

func TestMain(m *testing.M) {
	exampletest.Main(m, "MONGODB_URI", func(t engine.T) string { return engine.Mongo(t).URL })
}
