// Package measure runs comparisons and publishes their results.
//
// A [Suite] is written once and run three ways: by [Main], which times the
// entrants turn about and takes medians; by [Benchmark], for benchstat; and by
// [Test], once at a small size, so that it cannot rot.
package measure

// A Suite holds the comparisons of one package.
type Suite struct {
	Name   string
	Groups []Group
}

// A Group builds one workload and reports races and figures on it. What it
// built is dropped before the next group starts.
type Group struct {
	Name string // one word, as it is typed on the command line
	Long bool   // Main runs it only when it is named, and Benchmark never
	Run  func(*Session)
}

// A Race times several ways to do the same work.
type Race struct {
	Name     string // a table row and a benchmark name, such as "Get/nodes=100"
	Note     string // where the work differs, or what a reader needs to know
	Ops      int    // operations in one call of an entrant's Run
	Procs    int    // GOMAXPROCS during the race; 0 leaves it alone
	NoAlloc  bool   // the target includes that Ours allocates nothing
	Headline bool   // the README's chart shows it, against its fastest peer
	Brief    bool   // the performance page shows it, as it does every headline and every missed target
	Lost     string // why a peer wins or a target is missed, in one sentence; shown only then
	Ours     Entrant
	Others   []Entrant
}

// An Entrant is one way to do a race's work.
type Entrant struct {
	// Name defaults to "sysalgo".
	Name string
	// Reset, if set, is called before each Run and is not timed.
	Reset func()
	// Run does the operations, in a loop of its own, and returns a digest of
	// their answers. Before the timing, each peer's digest must equal ours.
	// Aim for between 1 and 300 ms.
	Run func() uint64
	// Ops replaces the race's Ops, for a Floor or a Self.
	Ops  int
	Role Role
	// Differs excuses a peer's digest. The race's Note must give the reason.
	Differs bool
	// Lesser says in a few words what a peer leaves undone, such as "checks
	// nothing". It stands beside the peer's name.
	Lesser string
	// Target is the least that this entrant's time over ours should be.
	Target float64
	// Within is the most that our time over this entrant's should be.
	Within float64
}

// A Role says why an entrant is in a race. Only a peer's answers are compared.
type Role string

const (
	// Peer is another implementation of the same job.
	Peer Role = ""
	// Floor is the cost that no implementation avoids, such as one hash.
	Floor Role = "floor"
	// Self is our own code at its usual size or on its usual input, in a
	// race where Ours is larger or meets hostile input.
	Self Role = "self"
)

// A Figure is a measurement that is not a time, such as bytes an item.
type Figure struct {
	Name   string
	Note   string `json:",omitempty"`
	Unit   string
	Ours   float64
	AtMost float64 `json:",omitempty"` // the target, if there is one
	Others []Value `json:",omitempty"`
	Brief  bool    `json:",omitempty"` // the performance page shows it
	Lost   string  `json:",omitempty"` // as in a Race
}

// A Value is what something else measures for a figure.
type Value struct {
	Name  string
	Value float64
}
