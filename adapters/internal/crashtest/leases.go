package crashtest

import (
	"context"
	"fmt"
	"slices"

	"github.com/sysalgo/sysalgo/shortener"
)

// Leases crashes e while ranges are leased through the clients. It returns an
// error if a number is given twice, or if leasing does not resume by itself.
func Leases(e Engine, clients ...shortener.Leaser) error {
	const size = 1000
	starts := make([][]uint64, workers)
	lease := func(l shortener.Leaser) (uint64, error) {
		ctx, cancel := context.WithTimeout(context.Background(), callTimeout)
		defer cancel()
		return l.Lease(ctx, size)
	}
	err := underLoad(e, func(w int) error {
		start, err := lease(clients[w%len(clients)])
		if err != nil {
			return errOutage
		}
		starts[w] = append(starts[w], start)
		return nil
	}, func() error {
		if start, err := lease(clients[0]); err == nil {
			return fmt.Errorf("crashtest: %d was leased from an engine that is down", start)
		}
		return nil
	})
	if err != nil {
		return err
	}
	all := slices.Concat(starts...)
	slices.Sort(all)
	for i := 1; i < len(all); i++ {
		if all[i]-all[i-1] < size {
			return fmt.Errorf("crashtest: the number %d was leased twice", all[i])
		}
	}
	return nil
}
