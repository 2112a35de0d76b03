// Sharding adds a node to a fleet and then removes one. After each step it prints
// the balance and the keys that moved, for a consistent hash ring and for hash
// mod N. Then a node dies: it shows which nodes stand in, and which copies to
// make.
//
//	go run ./examples/sharding -nodes 10 -keys 1000000
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strconv"
	"text/tabwriter"

	"github.com/sysalgo/sysalgo/consistent"
)

const (
	maxNodes      = 10_000
	maxReplicas   = 16
	progressEvery = 5_000_000 // keys
)

func main() {
	if err := run(os.Args[1:], os.Stdin, os.Stdout, os.Stderr); err != nil {
		fmt.Fprintln(os.Stderr, "sharding:", err)
		os.Exit(1)
	}
}

func run(args []string, _ io.Reader, stdout, stderr io.Writer) error {
	flags := flag.NewFlagSet("sharding", flag.ContinueOnError)
	flags.SetOutput(stderr)
	nodes := flags.Int("nodes", 10, "nodes in the fleet at the start")
	keys := flags.Int("keys", 1_000_000, "keys to place")
	points := flags.Int("points", 512, "points on the ring for each node")
	replicas := flags.Int("replicas", 3, "copies of each key")
	flags.Usage = func() {
		fmt.Fprintln(stderr, "usage: sharding [flags]\nAdds and removes a node, and compares a consistent hash ring with hash mod N.\nThen shows what to do when a node dies.")
		flags.PrintDefaults()
	}
	switch err := flags.Parse(args); {
	case errors.Is(err, flag.ErrHelp):
		return nil
	case err != nil:
		return err
	case flags.NArg() > 0:
		return fmt.Errorf("unexpected argument %q; -h lists the flags", flags.Arg(0))
	case *nodes < 1 || *nodes > maxNodes:
		return fmt.Errorf("-nodes %d is outside [1, %d]", *nodes, maxNodes)
	case *keys < 1:
		return fmt.Errorf("-keys %d is less than 1", *keys)
	case *replicas < 1 || *replicas > maxReplicas:
		return fmt.Errorf("-replicas %d is outside [1, %d]", *replicas, maxReplicas)
	}

	steps, err := plan(*nodes, *points)
	if err != nil {
		return err
	}
	for i := range *keys {
		if i > 0 && i%progressEvery == 0 {
			fmt.Fprintf(stderr, "placed %d of %d keys\n", i, *keys)
		}
		place("user:"+strconv.Itoa(i), steps)
	}
	if err := report(stdout, steps, *keys); err != nil {
		return err
	}
	return reportDeath(stdout, steps[1].snapshot, steps[2].snapshot, steps[0].nodes[0].Name, *replicas)
}

// A step is the fleet after one change, and what each scheme did with the keys.
type step struct {
	name       string
	snapshot   *consistent.Snapshot
	nodes      []consistent.Node
	ring, modN spread
}

// A spread is the keys that one scheme gave each node, and how many of them moved.
type spread struct {
	load  map[string]int
	moved int
}

// plan starts a fleet, adds a node, and removes the first one.
func plan(size, points int) (steps []*step, err error) {
	nodes := make([]consistent.Node, size+1)
	for i := range nodes {
		nodes[i].Name = fmt.Sprint("node-", i+1)
	}
	ring, err := consistent.New(consistent.Config{Points: points}, nodes[:size]...)
	if err != nil {
		return nil, err
	}
	record := func(name string, nodes []consistent.Node) {
		steps = append(steps, &step{name, ring.Snapshot(), nodes, spread{load: map[string]int{}}, spread{load: map[string]int{}}})
	}
	record("start", nodes[:size])
	if err := ring.Add(nodes[size]); err != nil {
		return nil, err
	}
	record("add "+nodes[size].Name, nodes)
	ring.Remove(nodes[0].Name)
	record("remove "+nodes[0].Name, nodes[1:])
	return steps, nil
}

// place follows one key through the steps. Both schemes use the same hash.
func place(key string, steps []*step) {
	hash := steps[0].snapshot.Position(key)
	var onRing, byModN string
	for _, s := range steps {
		owner, _ := s.snapshot.Get(key)
		s.ring.count(onRing, owner)
		onRing = owner

		owner = s.nodes[hash%uint64(len(s.nodes))].Name
		s.modN.count(byModN, owner)
		byModN = owner
	}
}

func (s *spread) count(from, to string) {
	s.load[to]++
	if from != "" && from != to {
		s.moved++
	}
}

func report(w io.Writer, steps []*step, keys int) error {
	table := tabwriter.NewWriter(w, 0, 0, 3, ' ', 0)
	fmt.Fprintln(table, "step\tscheme\tbusiest/mean\tidlest/mean\tkeys moved")
	for i, s := range steps {
		forecast := ""
		if i > 0 {
			forecast = fmt.Sprintf(", Diff foretold %.1f%%", percentMoving(steps[i-1].snapshot, s.snapshot))
		}
		fmt.Fprintf(table, "%s\tring\t%s%s\n", s.name, s.ring.summary(len(s.nodes), keys), forecast)
		fmt.Fprintf(table, "\tmod N\t%s\n", s.modN.summary(len(s.nodes), keys))
	}
	return table.Flush()
}

func (s *spread) summary(nodes, keys int) string {
	loads := slices.Collect(maps.Values(s.load))
	if len(loads) < nodes {
		loads = append(loads, 0)
	}
	mean := float64(keys) / float64(nodes)
	return fmt.Sprintf("%.2f\t%.2f\t%.1f%%",
		float64(slices.Max(loads))/mean, float64(slices.Min(loads))/mean, 100*float64(s.moved)/float64(keys))
}

// percentMoving measures a change from the rings alone, without any key.
func percentMoving(before, after *consistent.Snapshot) (percent float64) {
	for m := range consistent.Diff(before, after) {
		percent += 100 * float64(m.Last-m.First) / (1 << 64)
	}
	return percent
}
