//go:build systems

package conformance

import (
	"bytes"
	"encoding/json"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// A listedPackage is what go list says of one package.
type listedPackage struct {
	ImportPath, Dir string
	GoFiles         []string
	ImportMap       map[string]string
	Module          struct{ Main bool }
}

// TestOtherSystems checks the types of the module and its tests for systems that we cannot run.
// It reads only the declarations of the dependencies, which takes seconds where compiling them takes minutes.
func TestOtherSystems(t *testing.T) {
	for _, target := range []string{"darwin/arm64", "windows/amd64"} {
		t.Run(target, func(t *testing.T) {
			system, processor, _ := strings.Cut(target, "/")
			list := exec.CommandContext(t.Context(), "go", "list", "-C", "..", "-deps", "-test", "-json=ImportPath,Dir,GoFiles,ImportMap,Module", "./...")
			list.Env = append(os.Environ(), "GOOS="+system, "GOARCH="+processor, "CGO_ENABLED=0")
			listing, err := list.Output()
			require.NoError(t, err)

			checked := map[string]*types.Package{"unsafe": types.Unsafe}
			for packages := json.NewDecoder(bytes.NewReader(listing)); packages.More(); { // each comes after its imports
				var p listedPackage
				require.NoError(t, packages.Decode(&p))
				if p.ImportPath != "unsafe" && !strings.HasSuffix(p.ImportPath, ".test") {
					checked[p.ImportPath] = checkTypes(t, p, checked)
				}
			}
			require.Contains(t, checked, "github.com/sysalgo/sysalgo/bloom")
		})
	}
}

var positions = token.NewFileSet()

func checkTypes(t *testing.T, p listedPackage, checked map[string]*types.Package) *types.Package {
	var files []*ast.File
	for _, name := range p.GoFiles {
		file, err := parser.ParseFile(positions, filepath.Join(p.Dir, name), nil, parser.SkipObjectResolution)
		require.NoError(t, err)
		files = append(files, file)
	}
	config := types.Config{IgnoreFuncBodies: !p.Module.Main, Importer: importer{p.ImportMap, checked}}
	result, err := config.Check(p.ImportPath, positions, files, nil)
	require.NoError(t, err)
	return result
}

type importer struct {
	renamed map[string]string
	checked map[string]*types.Package
}

func (i importer) Import(path string) (*types.Package, error) {
	if to, ok := i.renamed[path]; ok {
		path = to
	}
	return i.checked[path], nil
}
