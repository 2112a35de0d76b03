package conformance

import (
	"encoding/json"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/consistent"
	"github.com/sysalgo/sysalgo/geohash"
	"github.com/sysalgo/sysalgo/quadtree"
	"github.com/sysalgo/sysalgo/ratelimit"
	"github.com/sysalgo/sysalgo/shortener"
	"github.com/sysalgo/sysalgo/trie"
)

// refusingTypes hold data and have no saved form, so JSON must refuse them.
var refusingTypes = []reflect.Type{
	reflect.TypeFor[consistent.Bounded](),
	reflect.TypeFor[consistent.Ring](),
	reflect.TypeFor[consistent.Snapshot](),
	reflect.TypeFor[quadtree.Globe[int]](),
	reflect.TypeFor[quadtree.Tree[int]](),
	reflect.TypeFor[ratelimit.KeyedLeaky](),
	reflect.TypeFor[ratelimit.LeakyBucket](),
	reflect.TypeFor[ratelimit.Reservation](),
	reflect.TypeFor[ratelimit.Tiered](),
	reflect.TypeFor[ratelimit.TokenBucket](),
	reflect.TypeFor[shortener.Blocklist](),
	reflect.TypeFor[shortener.MemoryStore](),
	reflect.TypeFor[trie.Cursor[int]](),
	reflect.TypeFor[trie.Map[int]](),
	reflect.TypeFor[trie.Matcher](),
	reflect.TypeFor[trie.Packed](),
}

// standardForms returns a value of each type whose JSON is set by a public standard.
func standardForms(t *testing.T) []reflect.Value {
	area, err := quadtree.NewPolygon([]quadtree.LatLon{{Lat: 0, Lon: 0}, {Lat: 0, Lon: 1}, {Lat: 1, Lon: 0}})
	require.NoError(t, err)
	hash, err := geohash.Parse("u4pruyd")
	require.NoError(t, err)
	return []reflect.Value{reflect.ValueOf(area).Elem(), reflect.ValueOf(hash)}
}

// handles hold only settings, or a way to reach data that is kept elsewhere.
var handles = []string{"bitmap.Cursor", "boltstore.Store", "shortener.ShardedStore", "shortener.Shortener", "shortener.Strategy"}

func TestJSONRefusesWhatItCannotSave(t *testing.T) {
	for _, goType := range refusingTypes {
		pointer := reflect.New(goType)
		for _, v := range []reflect.Value{pointer, pointer.Elem()} {
			_, err := json.Marshal(v.Interface())
			require.ErrorContains(t, err, "no JSON form", "%v", v.Type())
		}
		require.Error(t, json.Unmarshal([]byte(`{"a": 1}`), pointer.Interface()), "%v", goType)
	}
}

func TestStandardFormsSurviveJSON(t *testing.T) {
	for _, v := range standardForms(t) {
		text, err := json.Marshal(v.Interface())
		require.NoError(t, err)
		loaded := reflect.New(v.Type())
		require.NoError(t, json.Unmarshal(text, loaded.Interface()))
		again, err := json.Marshal(loaded.Interface())
		require.NoError(t, err)
		require.NotEqual(t, "{}", string(text))
		require.Equal(t, string(text), string(again))
	}
}

func TestEveryTypeThatHidesDataIsOnAList(t *testing.T) {
	listed := slices.Clone(handles)
	for _, s := range savedTypes {
		listed = append(listed, nameOf(s.goType()))
	}
	for _, goType := range refusingTypes {
		listed = append(listed, nameOf(goType))
	}
	for _, v := range standardForms(t) {
		listed = append(listed, nameOf(v.Type()))
	}
	slices.Sort(listed)
	require.Equal(t, typesWithPrivateFields(t), slices.Compact(listed))
}

// typesWithPrivateFields reads the public packages, and returns their exported
// structs that have a field which encoding/json cannot see.
func typesWithPrivateFields(t *testing.T) (names []string) {
	notPublic := []string{".git", "adapters", "bench", "examples", "internal", "testdata"}
	require.NoError(t, filepath.WalkDir("..", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && slices.Contains(notPublic, entry.Name()):
			return filepath.SkipDir
		case !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go"):
			return nil
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		for node := range ast.Preorder(file) {
			if spec, ok := node.(*ast.TypeSpec); ok && spec.Name.IsExported() && hasPrivateField(spec.Type) {
				names = append(names, file.Name.Name+"."+spec.Name.Name)
			}
		}
		return nil
	}))
	slices.Sort(names)
	return names
}

func hasPrivateField(expr ast.Expr) bool {
	s, ok := expr.(*ast.StructType)
	return ok && slices.ContainsFunc(s.Fields.List, func(f *ast.Field) bool {
		name, _, _ := strings.Cut(types.ExprString(f.Type), "[") // an embedded field is named for its type
		if len(f.Names) > 0 {
			name = f.Names[0].Name
		}
		return !token.IsExported(strings.TrimPrefix(name, "*"))
	})
}
