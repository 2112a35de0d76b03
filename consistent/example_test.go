package consistent_test

import (
	"fmt"
	"log"
	"slices"

	"github.com/sysalgo/sysalgo/consistent"
)

func ExampleRing() {
	ring, err := consistent.New(consistent.Config{},
		consistent.Node{Name: "cache-1", Zone: "east"},
		consistent.Node{Name: "cache-2", Zone: "east"},
		consistent.Node{Name: "cache-3", Zone: "west", Weight: 2},
	)
	if err != nil {
		log.Fatal(err)
	}
	owner, _ := ring.Get("user:42")
	copies := ring.AppendReplicas(nil, "user:42", 2) // one in each zone
	fmt.Println(owner, copies)
	// Output: cache-3 [cache-3 cache-2]
}

func ExampleSnapshot() {
	var ring consistent.Ring
	if err := ring.Add(consistent.Node{Name: "small"}, consistent.Node{Name: "large", Weight: 3}); err != nil {
		log.Fatal(err)
	}
	s := ring.Snapshot()
	fmt.Printf("large owns %.0f%% of ring %016x\n", 100*s.Shares()["large"], s.Fingerprint())
	// Output: large owns 74% of ring 5fb9647ed225eb04
}

func ExampleDiff() {
	var ring consistent.Ring
	if err := ring.Add(consistent.Node{Name: "a"}, consistent.Node{Name: "b"}); err != nil {
		log.Fatal(err)
	}

	plan := ring.Clone()
	if err := plan.Add(consistent.Node{Name: "c"}); err != nil {
		log.Fatal(err)
	}
	percent := map[string]float64{}
	for m := range consistent.Diff(ring.Snapshot(), plan.Snapshot()) {
		percent[m.From] += 100 * float64(m.Last-m.First) / (1 << 64)
	}
	fmt.Printf("c would take %.0f%% of all keys from a and %.0f%% from b\n", percent["a"], percent["b"])
	// Output: c would take 17% of all keys from a and 17% from b
}

func ExampleSnapshot_Candidates() {
	var ring consistent.Ring
	if err := ring.Add(consistent.Node{Name: "a"}, consistent.Node{Name: "b"}, consistent.Node{Name: "c"}); err != nil {
		log.Fatal(err)
	}
	owner, _ := ring.Get("user:42")
	down := map[string]bool{owner: true}

	for name := range ring.Snapshot().Candidates("user:42") {
		if !down[name] {
			fmt.Println(name, "stands in for", owner)
			break
		}
	}
	// Output: b stands in for a
}

func ExampleDiffReplicas() {
	var ring consistent.Ring
	if err := ring.Add(consistent.Node{Name: "a"}, consistent.Node{Name: "b"}, consistent.Node{Name: "c"}); err != nil {
		log.Fatal(err)
	}
	before := ring.Snapshot()
	ring.Remove("c")

	percent := map[string]float64{}
	for m := range consistent.DiffReplicas(before, ring.Snapshot(), 2) {
		for _, name := range m.After {
			if !slices.Contains(m.Before, name) {
				percent[name] += 100 * float64(m.Last-m.First) / (1 << 64)
			}
		}
	}
	fmt.Printf("a needs a copy of %.0f%% of all keys, and b of %.0f%%\n", percent["a"], percent["b"])
	// Output: a needs a copy of 35% of all keys, and b of 32%
}

func ExampleBounded() {
	var ring consistent.Ring
	if err := ring.Add(consistent.Node{Name: "a"}, consistent.Node{Name: "b"}, consistent.Node{Name: "c"}); err != nil {
		log.Fatal(err)
	}
	bounded, err := consistent.NewBounded(&ring, 1.25)
	if err != nil {
		log.Fatal(err)
	}
	for range 120 { // requests for one key, all in progress at once
		if name, ok := bounded.Acquire("viral-video"); ok {
			defer bounded.Release(name)
		}
	}
	fmt.Println(bounded.Load("a"), bounded.Load("b"), bounded.Load("c"))
	// Output: 50 20 50
}

// Names and weights must be those that the fleet's other clients use.
func ExamplePlacement() {
	ring, err := consistent.New(consistent.Config{Placement: consistent.Libmemcached},
		consistent.Node{Name: "10.0.1.1:11211", Weight: 600},
		consistent.Node{Name: "10.0.1.2:11211", Weight: 300},
	)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(ring.Get("session:7"))
	// Output: 10.0.1.1:11211 true
}

// Names must be the peers exactly as groupcache is given them.
func ExamplePlacement_groupcache() {
	ring, err := consistent.New(consistent.Config{Placement: consistent.Groupcache},
		consistent.Node{Name: "http://10.0.0.1:8000"},
		consistent.Node{Name: "http://10.0.0.2:8000"},
	)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(ring.Get("thumbnail:7"))
	// Output: http://10.0.0.2:8000 true
}
