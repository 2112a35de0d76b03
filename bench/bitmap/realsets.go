package bitmapbench

import (
	"archive/zip"
	"cmp"
	"io/fs"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"github.com/sysalgo/sysalgo/bench/internal/measure"
	"github.com/sysalgo/sysalgo/internal/testenv/dataset"
)

// A collection is one of Roaring's real data sets: the rows in which each of
// 200 values of a table occurs.
type collection struct {
	name string
	// The rest describes the generated sets that stand in for the file.
	rows, mostRuns, longestRun uint64
}

var (
	census    = collection{"census1881_srt", 4_300_000, 3000, 50}
	usCensus  = collection{"uscensus2000", 37_000_000, 200, 1}
	wikileaks = collection{"wikileaks-noquotes", 1_400_000, 2000, 12}
)

// sets returns the IDs of each set, in order.
func (c collection) sets(s *measure.Session) (sets [][]uint64) {
	n := s.Size(200, 12)
	path, ok := dataset.Path("sets/" + c.name + ".zip")
	if !ok {
		return c.generate(n)
	}
	archive, err := zip.OpenReader(path)
	s.Check(err)
	defer archive.Close()
	// The names differ in a number, so the shorter comes first.
	files := slices.SortedFunc(slices.Values(archive.File), func(a, b *zip.File) int {
		return cmp.Or(len(a.Name)-len(b.Name), strings.Compare(a.Name, b.Name))
	})
	for _, file := range files[:min(n, len(files))] {
		text, err := fs.ReadFile(archive, file.Name)
		s.Check(err)
		var ids []uint64
		for field := range strings.SplitSeq(strings.TrimSpace(string(text)), ",") {
			id, err := strconv.ParseUint(field, 10, 32)
			s.Check(err)
			ids = append(ids, id)
		}
		sets = append(sets, ids)
	}
	return sets
}

// generate returns sets of runs. Most are small, as in the real ones.
func (c collection) generate(n int) [][]uint64 {
	r := rand.New(rand.NewPCG(c.rows, 4))
	sets := make([][]uint64, n)
	for i := range sets {
		for range 1 + c.mostRuns>>r.IntN(12) {
			first := r.Uint64N(c.rows)
			sets[i] = append(sets[i], generate(1+int(r.Uint64N(c.longestRun)), func(j uint64) uint64 { return first + j })...)
		}
		slices.Sort(sets[i])
		sets[i] = slices.Compact(sets[i])
	}
	return sets
}

// An input holds a collection in the types that the libraries take.
type input struct {
	ids     [][]uint64
	ids32   [][]uint32
	queries [][]uint64 // for each set; half are members
}

const queriesPerSet = 200

func newInput(sets [][]uint64) (in input, total int) {
	var last uint64
	for _, ids := range sets {
		last, total = max(last, ids[len(ids)-1]), total+len(ids)
	}
	r := rand.New(rand.NewPCG(0, 5))
	in.ids = sets
	for _, ids := range sets {
		narrow := make([]uint32, len(ids))
		for i, id := range ids {
			narrow[i] = uint32(id)
		}
		in.ids32, in.queries = append(in.ids32, narrow), append(in.queries, workload{users: int(last) + 1}.queries(r, ids, queriesPerSet))
	}
	return in, total
}
