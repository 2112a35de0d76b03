package measure

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
)

type suiteResult struct {
	Name   string
	Groups []groupResult
}

type groupResult struct {
	Name    string
	Machine string
	Races   []raceResult `json:",omitempty"`
	Figures []Figure     `json:",omitempty"`
}

type raceResult struct {
	Name     string
	Note     string   `json:",omitempty"`
	NoAlloc  bool     `json:",omitempty"`
	Headline bool     `json:",omitempty"`
	Times    []timing // ours first
}

type timing struct {
	Name   string
	Role   Role    `json:",omitempty"`
	Target float64 `json:",omitempty"`
	Within float64 `json:",omitempty"`
	Nanos  float64
	Allocs float64
}

// update merges fresh groups with those stored in dir, which keep their
// results if they were not run, and stores the outcome.
func update(dir string, suite Suite, fresh []groupResult) (suiteResult, error) {
	path := filepath.Join(dir, suite.Name+".json")
	var stored suiteResult
	data, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(data, &stored)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return stored, err
	}
	known := slices.Concat(fresh, stored.Groups)
	merged := suiteResult{Name: suite.Name}
	for _, g := range suite.Groups {
		if i := slices.IndexFunc(known, func(r groupResult) bool { return r.Name == g.Name }); i >= 0 {
			merged.Groups = append(merged.Groups, known[i])
		}
	}
	if data, err = json.MarshalIndent(merged, "", " "); err != nil {
		return merged, err
	}
	return merged, os.WriteFile(path, append(data, '\n'), 0o644)
}

// machine describes the hardware and the toolchain.
func machine() string {
	parts := []string{strconv.Itoa(runtime.NumCPU()) + " cores", runtime.GOOS + "/" + runtime.GOARCH, runtime.Version()}
	info, _ := os.ReadFile("/proc/cpuinfo") // only Linux names the processor
	if _, rest, ok := strings.Cut(string(info), "model name\t: "); ok {
		model, _, _ := strings.Cut(rest, "\n")
		parts = slices.Insert(parts, 0, model)
	}
	return strings.Join(parts, ", ")
}
