package boltstore

import (
	"fmt"
	"sync"
	"sync/atomic"
	"testing"

	bolt "go.etcd.io/bbolt"

	"github.com/sysalgo/sysalgo/shortener"
)

func BenchmarkCreate(b *testing.B) {
	for _, writers := range []int{1, 64} {
		run := func(impl string, create func(*Store, shortener.Record) error) {
			b.Run(fmt.Sprintf("writers=%d/impl=%s", writers, impl), func(b *testing.B) {
				s := open(b, tempPath(b))
				var next atomic.Int64
				var wg sync.WaitGroup
				b.ResetTimer()
				for range writers {
					wg.Go(func() {
						for i := int(next.Add(1)); i <= b.N; i = int(next.Add(1)) {
							if err := create(s, record(i)); err != nil {
								b.Error(err)
							}
						}
					})
				}
				wg.Wait()
			})
		}
		run("sysalgo", func(s *Store, r shortener.Record) error { return s.Create(b.Context(), r) })
		run("commit-each", func(s *Store, r shortener.Record) error {
			return s.db.Update(func(tx *bolt.Tx) error { return tx.Bucket(linksBucket).Put(keyValue(r)) })
		})
	}
}
