package main

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"

	"github.com/sysalgo/sysalgo/consistent"
)

const (
	maxTries   = 10_000_000 // keys to try, for one that the dead node owns
	shownPairs = 5
)

// reportDeath shows how to read past a dead node while it is on the ring, and
// which copies to make before it is taken off.
func reportDeath(w io.Writer, with, without *consistent.Snapshot, dead string, replicas int) error {
	fmt.Fprintf(w, "\n%s dies; copies of each key: %d\n", dead, min(replicas, with.Len()))
	for i := range maxTries {
		key := "user:" + strconv.Itoa(i)
		if owner, _ := with.Get(key); owner == dead {
			holders, source := with.AppendReplicas(nil, key, replicas), firstUp(with, key, dead)
			if !slices.Contains(holders, source) {
				source = "a backup, and let " + source + " stand in"
			}
			fmt.Fprintf(w, "%s is on %v: read it from %s\n", key, holders, source)
			break
		}
	}

	percent, total := map[string]float64{}, 0.0
	for m := range consistent.DiffReplicas(with, without, replicas) {
		source := "a backup"
		if i := slices.IndexFunc(m.Before, func(name string) bool { return name != dead }); i >= 0 {
			source = m.Before[i]
		}
		for _, name := range m.After {
			if !slices.Contains(m.Before, name) {
				share := 100 * float64(m.Last-m.First) / (1 << 64)
				percent["from "+source+" to "+name] += share
				total += share
			}
		}
	}
	pairs := slices.Sorted(maps.Keys(percent))
	slices.SortStableFunc(pairs, func(a, b string) int { return cmp.Compare(percent[b], percent[a]) })
	_, err := fmt.Fprintf(w, "to retire it, copy %.1f%% of all keys, between %d pairs of nodes\n", total, len(pairs))
	for _, pair := range pairs[:min(len(pairs), shownPairs)] {
		fmt.Fprintf(w, "  %.2f%% %s\n", percent[pair], pair)
	}
	return err
}

func firstUp(s *consistent.Snapshot, key, dead string) string {
	for name := range s.Candidates(key) {
		if name != dead {
			return name
		}
	}
	return "nowhere"
}
