package measure

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/cpu"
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
	Brief    bool     `json:",omitempty"`
	Lost     string   `json:",omitempty"`
	Times    []timing // ours first
}

type timing struct {
	Name   string
	Lesser string  `json:",omitempty"`
	Role   Role    `json:",omitempty"`
	Target float64 `json:",omitempty"`
	Within float64 `json:",omitempty"`
	Nanos  float64
	Allocs float64
}

// load returns the suite's results: those that are fresh, and those stored in dir
// for its other groups.
func load(dir string, suite Suite, fresh []groupResult) (suiteResult, error) {
	var stored suiteResult
	data, err := os.ReadFile(filepath.Join(dir, suite.Name+".json"))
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
	return merged, nil
}

func (s suiteResult) store(dir string) error {
	data, err := json.MarshalIndent(s, "", " ")
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, s.Name+".json"), append(data, '\n'), 0o644)
}

// machine describes the hardware and the toolchain.
func machine() string {
	parts := []string{strconv.Itoa(runtime.NumCPU()) + " cores", runtime.GOOS + "/" + runtime.GOARCH, runtime.Version()}
	info, _ := os.ReadFile("/proc/cpuinfo") // only Linux names the processor
	if _, rest, ok := strings.Cut(string(info), "model name\t: "); ok {
		model, _, _ := strings.Cut(rest, "\n")
		parts = slices.Insert(parts, 0, model)
	}
	return strings.Join(append(parts, vectorPaths()), ", ")
}

// vectorPaths names the instructions that the packages' assembly can use.
func vectorPaths() string {
	if info, ok := debug.ReadBuildInfo(); ok && slices.ContainsFunc(info.Settings, func(s debug.BuildSetting) bool {
		return s.Key == "-tags" && strings.Contains(s.Value, "purego")
	}) {
		return "without assembly"
	}
	switch x := cpu.X86; {
	case !x.HasAVX2 || !x.HasBMI2:
		return "without AVX2 and BMI2"
	case x.HasAVX512F && x.HasAVX512VPOPCNTDQ:
		return "with AVX2, BMI2 and AVX-512"
	}
	return "with AVX2 and BMI2, without AVX-512"
}
