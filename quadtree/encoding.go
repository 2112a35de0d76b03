package quadtree

import (
	"cmp"
	"io"
	"iter"
	"maps"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/sysalgo/sysalgo/internal/frame"
)

// ErrCorrupt means that saved bytes are damaged, cut short or of another kind.
var ErrCorrupt = frame.ErrCorrupt

type (
	byPointer = frame.ByPointer
	noJSON    = frame.NoJSON
)

var (
	trackerFormat = frame.Format{Name: "quadtree", Magic: "SAQT", Version: 1}
	zonesFormat   = frame.Format{Name: "quadtree", Magic: "SAQZ", Version: 1}
	fencesFormat  = frame.Format{Name: "quadtree", Magic: "SAQF", Version: 1}
)

// WriteTo saves the objects to w. K must be a string, an integer, or a type with
// MarshalText and UnmarshalText. Goroutines may go on using t: each object is saved at
// a position that it had during the call.
func (t *Tracker[K]) WriteTo(w io.Writer) (int64, error) { return t.codec().WriteTo(w) }

// ReadFrom replaces the contents of t with what [Tracker.WriteTo] saved, and reads
// nothing past its end. After an error, such as [ErrCorrupt], t is as it was.
func (t *Tracker[K]) ReadFrom(r io.Reader) (int64, error) { return t.codec().ReadFrom(r) }

// MarshalBinary returns the bytes that [Tracker.WriteTo] writes.
func (t *Tracker[K]) MarshalBinary() ([]byte, error) { return t.codec().MarshalBinary() }

// UnmarshalBinary is like [Tracker.ReadFrom], but data must hold nothing else.
func (t *Tracker[K]) UnmarshalBinary(data []byte) error { return t.codec().UnmarshalBinary(data) }

// MarshalJSON returns the bytes that [Tracker.WriteTo] writes, as a base64 string.
func (t *Tracker[K]) MarshalJSON() ([]byte, error) { return t.codec().MarshalJSON() }

// UnmarshalJSON reverses [Tracker.MarshalJSON]. For null and {} it does nothing.
func (t *Tracker[K]) UnmarshalJSON(text []byte) error { return t.codec().UnmarshalJSON(text) }

func (t *Tracker[K]) codec() frame.Codec {
	return frame.Codec{Format: trackerFormat, Encode: t.encode, Decode: t.decode}
}

func (t *Tracker[K]) encode(w *frame.Writer) {
	positions := func(yield func(K, LatLon) bool) { maps.All(t.positions)(yield) }
	encodeEntries(w, inBatches(&t.mu, positions), func(at LatLon) { encodeLatLon(w, at) })
}

func (t *Tracker[K]) decode(r *frame.Reader) (keep func()) {
	var loaded Tracker[K]
	if err := loaded.Load(func(yield func(LatLon, K) bool) {
		decodeEntries(r, func(id K) bool { return yield(decodeLatLon(r), id) })
	}); err != nil {
		r.Corruptf("%v", err)
	}
	return func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.positions, t.peak, t.globe = loaded.positions, loaded.peak, loaded.globe
	}
}

// WriteTo saves the zones to w, with their rings exactly as they were given. K must be
// a string, an integer, or a type with MarshalText and UnmarshalText. Goroutines may go
// on using z: the zones are saved as they were when the call began.
func (z *Zones[K]) WriteTo(w io.Writer) (int64, error) { return z.codec().WriteTo(w) }

// ReadFrom replaces the contents of z with what [Zones.WriteTo] saved, and reads
// nothing past its end. After an error, such as [ErrCorrupt], z is as it was.
func (z *Zones[K]) ReadFrom(r io.Reader) (int64, error) { return z.codec().ReadFrom(r) }

// MarshalBinary returns the bytes that [Zones.WriteTo] writes.
func (z *Zones[K]) MarshalBinary() ([]byte, error) { return z.codec().MarshalBinary() }

// UnmarshalBinary is like [Zones.ReadFrom], but data must hold nothing else.
func (z *Zones[K]) UnmarshalBinary(data []byte) error { return z.codec().UnmarshalBinary(data) }

// MarshalJSON returns the bytes that [Zones.WriteTo] writes, as a base64 string.
func (z *Zones[K]) MarshalJSON() ([]byte, error) { return z.codec().MarshalJSON() }

// UnmarshalJSON reverses [Zones.MarshalJSON]. For null and {} it does nothing.
func (z *Zones[K]) UnmarshalJSON(text []byte) error { return z.codec().UnmarshalJSON(text) }

func (z *Zones[K]) codec() frame.Codec {
	return frame.Codec{Format: zonesFormat, Encode: func(w *frame.Writer) { encodeZones(w, z.All()) }, Decode: z.decode}
}

func (z *Zones[K]) decode(r *frame.Reader) (keep func()) {
	loaded := decodeZones[K](r)
	return func() {
		z.mu.Lock()
		defer z.mu.Unlock()
		z.zoneIndex = loaded
	}
}

func encodeZones[K comparable](w *frame.Writer, zones iter.Seq2[K, *Polygon]) {
	encodeEntries(w, zones, func(p *Polygon) { p.encode(w) })
}

func decodeZones[K comparable](r *frame.Reader) (z zoneIndex[K]) {
	decodeEntries(r, func(id K) bool {
		p := decodePolygon(r)
		z.set(id, p, appendPatches(nil, p.region()))
		return true
	})
	return z
}

// WriteTo saves the zones and the objects to w, with the time of each object's last
// move. K and Z must be types that [Tracker.WriteTo] accepts. Goroutines may go on
// using f: what they change during the call may or may not be saved.
func (f *Fences[K, Z]) WriteTo(w io.Writer) (int64, error) { return f.codec().WriteTo(w) }

// ReadFrom replaces the contents of f with what [Fences.WriteTo] saved, and reads
// nothing past its end. After an error, such as [ErrCorrupt], f is as it was. Crossings
// carry on from where they left off, and the time since the save adds to every object's
// age.
func (f *Fences[K, Z]) ReadFrom(r io.Reader) (int64, error) { return f.codec().ReadFrom(r) }

// MarshalBinary returns the bytes that [Fences.WriteTo] writes.
func (f *Fences[K, Z]) MarshalBinary() ([]byte, error) { return f.codec().MarshalBinary() }

// UnmarshalBinary is like [Fences.ReadFrom], but data must hold nothing else.
func (f *Fences[K, Z]) UnmarshalBinary(data []byte) error { return f.codec().UnmarshalBinary(data) }

// MarshalJSON returns the bytes that [Fences.WriteTo] writes, as a base64 string.
func (f *Fences[K, Z]) MarshalJSON() ([]byte, error) { return f.codec().MarshalJSON() }

// UnmarshalJSON reverses [Fences.MarshalJSON]. For null and {} it does nothing.
func (f *Fences[K, Z]) UnmarshalJSON(text []byte) error { return f.codec().UnmarshalJSON(text) }

func (f *Fences[K, Z]) codec() frame.Codec {
	return frame.Codec{Format: fencesFormat, Encode: f.encode, Decode: f.decode}
}

func (f *Fences[K, Z]) encode(w *frame.Writer) {
	encodeZones(w, f.Zones())
	var start time.Time // of the queue, by the system's clock as it is set now
	objects := func(yield func(K, tracked[K]) bool) {
		now := time.Now()
		start = now.Add(-now.Sub(f.objects.start))
		for id, o := range f.objects.byID {
			if !yield(id, *o) {
				return
			}
		}
	}
	encodeEntries(w, inBatches(&f.mu, objects), func(o tracked[K]) {
		encodeLatLon(w, o.at)
		w.Uvarint(uint64(max(start.Add(o.moved).UnixNano(), 0)))
	})
}

func (f *Fences[K, Z]) decode(r *frame.Reader) (keep func()) {
	zones, queue := decodeZones[Z](r), objectQueue[K]{start: time.Now()}
	now := max(queue.start.UnixNano(), 0)
	var objects []*tracked[K]
	decodeEntries(r, func(id K) bool {
		at, moved := decodeLatLon(r), int64(min(r.Uvarint(), uint64(now))) // a time in the future counts as now
		if err := checkObject(id, at); err != nil {
			r.Corruptf("%v", err)
		}
		objects = append(objects, &tracked[K]{id: id, at: at, moved: time.Duration(moved - now)})
		return true
	})
	if r.Err() != nil {
		return nil
	}
	slices.SortFunc(objects, func(a, b *tracked[K]) int { return cmp.Compare(a.moved, b.moved) })
	for _, o := range objects {
		if earlier := queue.byID[o.id]; earlier != nil { // it was deleted and added during the save
			queue.unlink(earlier)
		}
		queue.add(o)
	}
	items := make([]item[K], 0, len(queue.byID))
	for o := queue.oldest; o != nil; o = o.newer {
		items = append(items, item[K]{toPoint(o.at), o.id})
	}
	root := build(world, items)
	return func() {
		f.mu.Lock()
		defer f.mu.Unlock()
		f.zones, f.objects = zones, queue
		f.globe.index.reset(root)
	}
}

// inBatches yields the entries of a map that mu guards. It copies a few at a time under
// the lock, and yields them without it, so a slow caller does not hold up writers.
func inBatches[K, V any](mu *sync.RWMutex, entries iter.Seq2[K, V]) iter.Seq2[K, V] {
	const batchSize = 512
	return func(yield func(K, V) bool) {
		var keys []K
		var values []V
		flush := func() bool {
			mu.RUnlock()
			defer mu.RLock()
			for i, key := range keys {
				if !yield(key, values[i]) {
					return false
				}
			}
			keys, values = keys[:0], values[:0]
			return true
		}
		mu.RLock()
		defer mu.RUnlock()
		for key, value := range entries {
			if keys, values = append(keys, key), append(values, value); len(keys) == batchSize && !flush() {
				return
			}
		}
		flush()
	}
}

// encodeEntries writes a list whose length is not known in advance: 1, an ID and a value
// for each entry, and then 0.
func encodeEntries[K comparable, V any](w *frame.Writer, entries iter.Seq2[K, V], encodeValue func(V)) {
	encodeID := frame.IDWriter[K](w)
	for id, v := range entries {
		w.Uvarint(1)
		encodeID(id)
		if encodeValue(v); w.Err() != nil {
			return
		}
	}
	w.Uvarint(0)
}

// decodeEntries reads such a list, until decodeValue returns false or r fails.
func decodeEntries[K comparable](r *frame.Reader, decodeValue func(K) bool) {
	decodeID := frame.IDReader[K](r)
	mark := r.Uvarint()
	for mark == 1 && decodeValue(decodeID()) {
		mark = r.Uvarint()
	}
	if mark > 1 {
		r.Corruptf("an entry starts with %d", mark)
	}
}

func encodeLatLon(w *frame.Writer, at LatLon) {
	w.Uint64s([]uint64{math.Float64bits(at.Lat), math.Float64bits(at.Lon)})
}

func decodeLatLon(r *frame.Reader) LatLon {
	var words [2]uint64
	r.Uint64s(words[:])
	return LatLon{math.Float64frombits(words[0]), math.Float64frombits(words[1])}
}
