package shortener_test

import (
	"testing"

	"github.com/stretchr/testify/require"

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

func TestShardedStore(t *testing.T) {
	storetest.TestStore(t, func(t *testing.T) storetest.Engine[shortener.Store] {
		shards := []shortener.Shard{
			{Name: "a", Store: shortener.NewMemoryStore()},
			{Name: "b", Store: shortener.NewMemoryStore(), Weight: 2},
		}
		open := func() shortener.Store {
			store, err := shortener.OpenSharded(t.Context(), shards...)
			require.NoError(t, err)
			return store
		}
		return storetest.Engine[shortener.Store]{Client: open(), Connect: open, Reopen: open}
	})
}
