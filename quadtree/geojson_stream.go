package quadtree

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"math"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// A Feature is one item of a GeoJSON file.
type Feature struct {
	ID string // a number is given as it was written

	// Properties are as encoding/json decodes them, except that an integer too long
	// for a float64, such as a 64-bit ID, stays a [json.Number].
	Properties map[string]any

	Area *Polygon // nil if the feature has no area, as a point or a line has none
}

// ReadGeoJSON yields the features in r, in order. It reads a FeatureCollection, a
// Feature, a bare geometry, an array of features, or a sequence of any of those, such
// as one feature a line. A feature's area is the union of its polygons, whose rings
// follow the rules of [NewPolygon]. Positions are in degrees, longitude first.
//
// An error names the feature, counting from 1. If only its geometry is wrong, the
// error comes with its ID and Properties, and the loop may go on to the next feature.
// Any other error is the last thing yielded.
//
// It holds one feature in memory at a time. It refuses a feature of more than 256 MiB
// or 8,388,608 positions, and geometries nested more than 16 deep.
func ReadGeoJSON(r io.Reader) iter.Seq2[Feature, error] {
	return func(yield func(Feature, error) bool) {
		s := &featureStream{yield: yield}
		s.text.r = transform.NewReader(r, unicode.BOMOverride(transform.Nop))
		s.json = json.NewDecoder(&s.text)
		s.json.UseNumber()
		if err := s.readAll(); err != nil && !errors.Is(err, errStopped) {
			yield(Feature{}, fmt.Errorf("quadtree: GeoJSON: feature %d: %w", s.count+1, err))
		}
	}
}

var errStopped = errors.New("the caller's loop has ended")

type featureStream struct {
	text  limitedText
	json  *json.Decoder
	yield func(Feature, error) bool
	count int // of the features yielded
}

func (s *featureStream) readAll() error {
	for {
		s.text.start = s.json.InputOffset()
		token, err := s.json.Token()
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
		case token == json.Delim('['):
			err = s.readFeatures("")
		default:
			err = s.readObject(token, "", true)
		}
		if _, ok := errors.AsType[*json.SyntaxError](err); ok {
			return fmt.Errorf("not JSON, after byte %d: %w", s.json.InputOffset(), err)
		} else if errors.Is(err, io.EOF) {
			return io.ErrUnexpectedEOF
		} else if err != nil {
			return explainJSON(err)
		}
	}
}

// readObject reads an object, given its first token. It goes one member at a time,
// because the type may come after the features. Only an outermost object is a collection.
func (s *featureStream) readObject(first json.Token, epsg string, outermost bool) error {
	if first != json.Delim('{') {
		return fmt.Errorf("not GeoJSON: %.32q stands where an object should", fmt.Sprint(cmp.Or[any](first, "null")))
	}
	var o object
	members := map[string]any{
		"type": &o.Type, "id": &o.ID, "properties": &o.Properties,
		"crs": &o.CRS, "geometry": &o.Geometry, "geometries": &o.Geometries, "coordinates": &o.Coordinates,
	}
	isCollection := false
	for {
		token, err := s.json.Token()
		if err != nil {
			return err
		}
		given, ok := token.(string)
		if !ok { // the closing brace
			break
		}
		name := strings.ToLower(given)
		if name == "features" && outermost && (o.Type == nil || o.kind() == "featurecollection") {
			isCollection = true
			if token, err = s.json.Token(); token == json.Delim('[') {
				err = s.readFeatures(epsgCode(o.CRS))
			} else if token != nil {
				err = errors.New(`"features" is not a list`)
			}
		} else {
			err = s.json.Decode(cmp.Or[any](members[name], new(json.RawMessage)))
		}
		if err != nil {
			return err
		}
		if name == given { // from now on, a "Type" or an "ID" is a member of the file's own
			delete(members, name)
		}
	}
	if isCollection {
		return nil
	} else if outermost && o.kind() == "featurecollection" {
		return errors.New(`a FeatureCollection has no "features"`)
	}
	return s.emit(&o, epsg)
}

// readFeatures reads a list of features, after its opening bracket.
func (s *featureStream) readFeatures(epsg string) error {
	for s.text.start = s.json.InputOffset(); s.json.More(); s.text.start = s.json.InputOffset() {
		token, err := s.json.Token()
		if err != nil {
			return err
		}
		if err := s.readObject(token, epsg, false); err != nil {
			return err
		}
	}
	_, err := s.json.Token()
	return err
}

// emit yields the feature that o is.
func (s *featureStream) emit(o *object, epsg string) error {
	var f Feature
	if o.ID != nil {
		f.ID = fmt.Sprint(o.ID)
	}
	f.Properties, _ = withFloats(o.Properties).(map[string]any) // some tools write [] for none
	s.count++
	shape, err := (&areaReader{epsg: epsg}).read(o)
	if err != nil {
		label := fmt.Sprint("feature ", s.count)
		if name, _ := f.Properties["name"].(string); f.ID != "" || name != "" {
			label += fmt.Sprintf(", %.64q", cmp.Or(f.ID, name))
		}
		err = fmt.Errorf("quadtree: GeoJSON: %s: %w", label, err)
	} else if shape != nil {
		f.Area = &Polygon{shape}
	}
	if !s.yield(f, err) {
		return errStopped
	}
	return nil
}

// withFloats replaces the numbers in a decoded value with float64s, in place, except
// for integers that would lose digits.
func withFloats(v any) any {
	switch v := v.(type) {
	case json.Number:
		if x, err := v.Float64(); err == nil && (math.Abs(x) < 1<<53 || strings.ContainsAny(string(v), ".eE")) {
			return x
		}
	case []any:
		for i := range v {
			v[i] = withFloats(v[i])
		}
	case map[string]any:
		for key := range v {
			v[key] = withFloats(v[key])
		}
	}
	return v
}

const (
	maxFeatureBytes = 256 << 20
	maxBlankBytes   = 1 << 20 // a json.Decoder scans a run of spaces again after each read
)

// A limitedText keeps a json.Decoder from reading without end. It also turns the
// record separators of a GeoJSON text sequence (RFC 8142) into line ends.
type limitedText struct {
	r           io.Reader
	read, start int64 // start is where the current feature starts
	blank       int   // bytes since the last read that held more than white space
}

func (t *limitedText) Read(p []byte) (n int, err error) {
	switch {
	case t.read-t.start > maxFeatureBytes:
		return 0, fmt.Errorf("it is larger than %d MiB", maxFeatureBytes>>20)
	case t.blank > maxBlankBytes:
		return 0, fmt.Errorf("more than %d MiB of it is blank", maxBlankBytes>>20)
	}
	n, err = t.r.Read(p)
	for i, c := range p[:n] {
		if c == 0x1e {
			p[i] = '\n'
		}
	}
	if t.read, t.blank = t.read+int64(n), t.blank+n; len(bytes.TrimSpace(p[:n])) > 0 {
		t.blank = 0
	}
	return n, err
}
