package storetest_test

import (
	"testing"

	"github.com/sysalgo/sysalgo/shortener"
	"github.com/sysalgo/sysalgo/shortener/storetest"
)

func TestMemoryStore(t *testing.T) {
	storetest.TestStore(t, func(*testing.T) storetest.Engine[shortener.Store] {
		return storetest.Engine[shortener.Store]{Client: shortener.NewMemoryStore()}
	})
}

func TestMemoryLeaser(t *testing.T) {
	storetest.TestLeaser(t, func(*testing.T) storetest.Engine[shortener.Leaser] {
		return storetest.Engine[shortener.Leaser]{Client: shortener.NewMemoryStore()}
	})
}
