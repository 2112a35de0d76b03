package adaptersbench

import (
	"io"
	"log"
	"strconv"
	"time"

	"github.com/go-zookeeper/zk"

	"github.com/sysalgo/sysalgo/adapters/zklease"
	"github.com/sysalgo/sysalgo/bench/internal/measure"
	"github.com/sysalgo/sysalgo/internal/engine"
)

func compareLeases(s *measure.Session) {
	const size = 1_000_000
	conn, _, err := zk.Connect([]string{engine.ZooKeeper(s).Addr}, 30*time.Second, zk.WithLogger(log.New(io.Discard, "", 0)))
	s.Check(err)
	s.Cleanup(conn.Close)
	leaser, err := zklease.New(conn, "/ours")
	s.Check(err)
	_, err = conn.Create("/bare", []byte("0"), zk.FlagPersistent, zk.WorldACL(zk.PermAll))
	s.Check(err)

	ops := s.Size(50, 5)
	leasing := func(lease func() uint64) func() uint64 {
		return func() (sum uint64) {
			for range ops {
				sum += lease()
			}
			return sum
		}
	}
	s.Race(measure.Race{
		Name: "Lease/engine=ZooKeeper",
		Ops:  ops,
		Ours: measure.Entrant{Run: leasing(func() uint64 {
			start, err := leaser.Lease(ctx, size)
			s.Check(err)
			return start
		})},
		Others: []measure.Entrant{{Name: "a bare Get and Set", Run: leasing(func() uint64 {
			data, stat, err := conn.Get("/bare")
			s.Check(err)
			start, err := strconv.ParseUint(string(data), 10, 64)
			s.Check(err)
			_, err = conn.Set("/bare", strconv.AppendUint(nil, start+size, 10), stat.Version)
			s.Check(err)
			return start
		})}},
	})
}
