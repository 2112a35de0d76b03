package redislimit

import (
	"testing"

	"github.com/sysalgo/sysalgo/adapters/internal/redistest"
)

func TestMain(m *testing.M) { redistest.Main(m) }
