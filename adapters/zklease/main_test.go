package zklease

import (
	"testing"

	"github.com/sysalgo/sysalgo/adapters/internal/exampletest"
	"github.com/sysalgo/sysalgo/internal/testenv/engine"
)

func TestMain(m *testing.M) {
	exampletest.Main(m, "ZOOKEEPER_SERVERS", func(t engine.T) string { return engine.ZooKeeper(t).Addr })
}
