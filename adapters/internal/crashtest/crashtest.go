// Package crashtest kills and restarts an engine under load, and checks that
// its adapter keeps every promise that it made.
package crashtest

import (
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"
)

const (
	workers     = 8
	crashes     = 2
	perPhase    = 200 // successes that show the service is up
	callTimeout = 500 * time.Millisecond
	patience    = time.Minute // for a phase to end on a busy machine
)

// An Engine is a server or a cluster that can crash.
type Engine interface {
	Kill()
	Restart()
	Revive() // restarts it if it is down
}

// errOutage is how a step says that the engine was rightly reported as away.
var errOutage = errors.New("outage")

// underLoad has workers call step without a pause while e is killed and
// restarted. Each kill must be noticed, and after each restart steps must
// succeed again. It calls whileDown during each outage.
func underLoad(e Engine, step func(worker int) error, whileDown func() error) error {
	var successes, outages atomic.Int64
	var stop atomic.Bool
	var wg sync.WaitGroup
	faults := make([]error, workers)
	for w := range workers {
		wg.Go(func() {
			for !stop.Load() {
				switch err := step(w); {
				case err == nil:
					successes.Add(1)
				case errors.Is(err, errOutage):
					outages.Add(1)
					time.Sleep(10 * time.Millisecond) // leave the processor to the restart
				default:
					faults[w] = err
					stop.Store(true)
				}
			}
		})
	}
	await := func(what string, count *atomic.Int64, more int64) error {
		goal, deadline := count.Load()+more, time.Now().Add(patience)
		for count.Load() < goal && !stop.Load() {
			if time.Now().After(deadline) {
				return fmt.Errorf("crashtest: no %s within %v", what, patience)
			}
			time.Sleep(time.Millisecond)
		}
		return nil
	}

	err := func() error {
		defer wg.Wait() // even if Restart ends the test
		defer stop.Store(true)
		err := await("service", &successes, perPhase)
		for i := 0; i < crashes && err == nil && !stop.Load(); i++ {
			e.Kill()
			err = errors.Join(await("outage", &outages, workers), whileDown())
			e.Restart()
			err = errors.Join(err, await("service after a restart", &successes, perPhase))
		}
		return err
	}()
	return errors.Join(err, errors.Join(faults...))
}
