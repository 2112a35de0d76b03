package conformance

import (
	"bytes"
	"encoding"
	"encoding/binary"
	"encoding/gob"
	"encoding/json"
	"io"
	"math"
	"reflect"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/internal/frame"
)

// A saver is a pointer to a type that has the six saving methods.
type saver[T any] interface {
	*T
	io.WriterTo
	io.ReaderFrom
	encoding.BinaryMarshaler
	encoding.BinaryUnmarshaler
	json.Marshaler
	json.Unmarshaler
}

// A saved describes one type that can be saved.
type saved[T any, P saver[T]] struct {
	empty  func() P         // makes a value that holds nothing; nil means new(T)
	add    func(v P, i int) // adds the ith item, for any i from 0 up
	list   func(v P) string // tells what v holds of the first 40 items, through its own calls
	shared bool             // goroutines may add while it is saved
}

// A subject is a saved of any type.
type subject interface {
	goType() reflect.Type
	test(*testing.T)
	load(t *testing.T, body []byte)
	body(testing.TB) []byte
}

func TestSaving(t *testing.T) {
	for _, s := range savedTypes {
		t.Run(nameOf(s.goType()), s.test)
	}
}

// FuzzLoading gives every decoder bodies whose checksums are right.
func FuzzLoading(f *testing.F) {
	for i, s := range savedTypes {
		f.Add(uint8(i), s.body(f))
	}
	f.Fuzz(func(t *testing.T, i uint8, body []byte) { savedTypes[int(i)%len(savedTypes)].load(t, body) })
}

func (s saved[T, P]) goType() reflect.Type { return reflect.TypeFor[T]() }

func (s saved[T, P]) test(t *testing.T) {
	require.NotEqual(t, s.list(s.with(0, 20)), s.list(s.with(0, 19)), "list must show every item")
	t.Run("round trips", s.testRoundTrips)
	t.Run("two in one stream", s.testStream)
	t.Run("by value", s.testByValue)
	t.Run("damage", s.testDamage)
	t.Run("huge lengths", s.testHugeLengths)
	t.Run("failed write", s.testFailedWrite)
	if s.shared {
		t.Run("while others write", s.testWhileOthersWrite)
	}
}

// with returns a value that holds the items from lo to below hi.
func (s saved[T, P]) with(lo, hi int) P {
	v := P(new(T))
	if s.empty != nil {
		v = s.empty()
	}
	for i := lo; i < hi; i++ {
		s.add(v, i)
	}
	return v
}

func marshal(t testing.TB, v encoding.BinaryMarshaler) []byte {
	data, err := v.MarshalBinary()
	require.NoError(t, err)
	return data
}

func (s saved[T, P]) testRoundTrips(t *testing.T) {
	for name, move := range map[string]func(from, to P){
		"binary": func(from, to P) {
			data := marshal(t, from)
			require.NoError(t, to.UnmarshalBinary(data))
			clear(data) // the value must not keep the caller's bytes
		},
		"JSON": func(from, to P) {
			text, err := json.Marshal(struct{ V P }{from})
			require.NoError(t, err)
			require.NoError(t, json.Unmarshal(text, &struct{ V P }{to}))
		},
		"JSON as base64 of the binary form": func(from, to P) {
			text, err := json.Marshal(from)
			require.NoError(t, err)
			var data []byte
			require.NoError(t, json.Unmarshal(text, &data))
			require.NoError(t, to.UnmarshalBinary(data))
		},
		"gob": func(from, to P) {
			var stream bytes.Buffer
			require.NoError(t, gob.NewEncoder(&stream).Encode(struct{ V P }{from}))
			require.NoError(t, gob.NewDecoder(&stream).Decode(&struct{ V P }{to}))
		},
	} {
		for _, n := range []int{0, 1, 20} {
			from, to := s.with(0, n), s.with(30, 35)
			move(from, to)
			require.Equal(t, s.list(from), s.list(to), "%s, %d items", name, n)
			s.add(to, n)
			require.Equal(t, s.list(s.with(0, n+1)), s.list(to), "%s, one more after %d items", name, n)
		}
	}
}

func (s saved[T, P]) testStream(t *testing.T) {
	values := []P{s.with(0, 20), s.with(20, 30)}
	var stream bytes.Buffer
	var sizes []int64
	for _, v := range values {
		n, err := v.WriteTo(&stream)
		require.NoError(t, err)
		sizes = append(sizes, n)
	}
	require.EqualValues(t, stream.Len(), sizes[0]+sizes[1])

	to := s.with(0, 0)
	for i, v := range values {
		n, err := to.ReadFrom(iotest.HalfReader(&stream))
		require.NoError(t, err)
		require.Equal(t, sizes[i], n)
		require.Equal(t, s.list(v), s.list(to))
	}
	_, err := to.ReadFrom(&stream)
	require.ErrorIs(t, err, io.EOF)
}

// A value in a map has no address, so encoding/json cannot call its pointer's methods.
func (s saved[T, P]) testByValue(t *testing.T) {
	from, to := s.with(0, 20), s.with(0, 0)
	text, err := json.Marshal(map[string]T{"V": *from})
	if err != nil {
		require.ErrorContains(t, err, "pointer")
		return
	}
	require.NoError(t, json.Unmarshal(text, &struct{ V P }{to}))
	require.Equal(t, s.list(from), s.list(to))
}

func (s saved[T, P]) testDamage(t *testing.T) {
	data, to := marshal(t, s.with(0, 5)), s.with(30, 35)
	before := s.list(to)
	for i := range data {
		flipped := slices.Clone(data)
		flipped[i] ^= 1 << (i % 8)
		for _, damaged := range [][]byte{data[:i], flipped} {
			require.ErrorIs(t, to.UnmarshalBinary(damaged), frame.ErrCorrupt, "byte %d", i)
			_, err := to.ReadFrom(bytes.NewReader(damaged))
			require.ErrorIs(t, err, frame.ErrCorrupt, "byte %d", i)
		}
	}
	require.ErrorIs(t, to.UnmarshalBinary(append(data, 0)), frame.ErrCorrupt)
	require.Error(t, to.UnmarshalBinary(s.framed(t, append(s.body(t), 0))), "a byte after the contents")
	require.ErrorIs(t, to.UnmarshalJSON([]byte(`[1]`)), frame.ErrCorrupt)
	require.Equal(t, before, s.list(to))
}

// The header, and the length and checksum of one chunk, surround a small body.
const beforeBody, afterBody = 12, 4

func (s saved[T, P]) body(t testing.TB) []byte {
	data := marshal(t, s.with(0, 5))
	return data[beforeBody : len(data)-afterBody]
}

// framed gives body this type's header, and checksums that are right.
func (s saved[T, P]) framed(t *testing.T, body []byte) []byte {
	header := marshal(t, s.with(0, 0))
	format := frame.Format{Magic: string(header[:4]), Version: binary.LittleEndian.Uint32(header[4:])}
	data, err := format.Marshal(func(w *frame.Writer) { w.Bytes(body) })
	require.NoError(t, err)
	return data
}

// load checks that a body is refused with nothing changed, or gives a value that can be saved again.
func (s saved[T, P]) load(t *testing.T, body []byte) {
	data, to := s.framed(t, body), s.with(30, 32)
	before := s.list(to)
	var start, end runtime.MemStats
	runtime.ReadMemStats(&start)
	_, err := to.ReadFrom(bytes.NewReader(data))
	runtime.ReadMemStats(&end)
	require.Less(t, end.TotalAlloc-start.TotalAlloc, uint64(4<<20+1000*len(body)))
	if err != nil {
		require.Equal(t, before, s.list(to))
	} else {
		require.NoError(t, s.with(0, 0).UnmarshalBinary(marshal(t, to)))
	}
}

// The test does not know where a format keeps its lengths, so it puts a huge number at every place.
func (s saved[T, P]) testHugeLengths(t *testing.T) {
	body := s.body(t)
	stride := 1
	if testing.Short() {
		stride = 7
	}
	for i := 0; i < min(len(body), 100); i += stride {
		for _, n := range []uint64{1 << 28, math.MaxInt64} {
			s.load(t, slices.Concat(body[:i], binary.AppendUvarint(nil, n), body[i+1:]))
			s.load(t, slices.Concat(body[:i], binary.LittleEndian.AppendUint64(nil, n), body[min(i+8, len(body)):]))
		}
	}
}

func (s saved[T, P]) testFailedWrite(t *testing.T) {
	r, w := io.Pipe()
	require.NoError(t, r.Close())
	v := s.with(0, 5)
	_, err := v.WriteTo(w)
	require.ErrorIs(t, err, io.ErrClosedPipe)
	s.add(v, 5) // no lock is left held
	require.Equal(t, s.list(s.with(0, 6)), s.list(v))
}

func (s saved[T, P]) testWhileOthersWrite(t *testing.T) {
	const items = 2000
	v := s.with(0, 40)
	var next atomic.Int64
	var writers sync.WaitGroup
	defer writers.Wait()
	for range 2 {
		writers.Go(func() {
			for i := next.Add(1); i < items; i = next.Add(1) {
				s.add(v, 40+int(i))
				runtime.Gosched()
			}
		})
	}
	for saves := 0; saves == 0 || next.Load() < items; saves++ {
		require.NoError(t, s.with(0, 0).UnmarshalBinary(marshal(t, v)))
	}
}
