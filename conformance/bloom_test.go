package conformance

import (
	"time"

	"github.com/sysalgo/sysalgo/bloom"
)

// At this rate no item is mistaken for another.
const filterRate = 1e-9

var bloomTypes = []subject{
	savedFilter(false, func() (*bloom.Filter, error) { return bloom.New(40, filterRate) }),
	savedFilter(true, func() (*bloom.SyncFilter, error) { return bloom.NewSync(40, filterRate) }),
	savedFilter(true, func() (*bloom.Growing, error) { return bloom.NewGrowing(40, filterRate) }),
	savedFilter(true, func() (*bloom.Window, error) { return bloom.NewWindow(9, filterRate, time.Hour) }),
	saved[bloom.Deletable, *bloom.Deletable]{
		empty: mustMakeFilter(func() (*bloom.Deletable, error) { return bloom.NewDeletable(40, filterRate) }),
		add:   func(d *bloom.Deletable, i int) { _ = d.AddString(key(i)) }, // list would show a refusal
		list:  listFilter[*bloom.Deletable],
	},
}

type filter interface{ ContainsString(string) bool }

func savedFilter[T any, P interface {
	saver[T]
	filter
	AddString(string) bool
}](shared bool, create func() (P, error)) subject {
	return saved[T, P]{
		empty:  mustMakeFilter(create),
		add:    func(f P, i int) { f.AddString(key(i)) },
		list:   listFilter[P],
		shared: shared,
	}
}

func mustMakeFilter[P filter](create func() (P, error)) func() P {
	return func() P {
		f, err := create()
		if err != nil {
			panic(err)
		}
		return f
	}
}

func listFilter[P filter](f P) string {
	return eachItem(func(i int) bool { return f.ContainsString(key(i)) })
}
