package trie

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"math"
	"os"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/internal/frame"
)

func saved(t testing.TB, d *Dict) []byte {
	var buf bytes.Buffer
	n, err := d.WriteTo(&buf)
	require.NoError(t, err)
	require.EqualValues(t, buf.Len(), n)
	return buf.Bytes()
}

var goldenWords = map[string]uint64{
	"": 3, "car": 7, "Car": 7, "cart": 300, "São Paulo": 12_400_000, "北京": math.MaxUint64, "\xff\x00": 0,
}

func goldenDict() *Dict {
	d := NewDict(Fold)
	for word, weight := range goldenWords {
		d.Set(word, weight)
	}
	return d
}

func TestDictGoldenFile(t *testing.T) {
	data, err := os.ReadFile("testdata/v1.dict")
	require.NoError(t, err)
	require.Equal(t, data, saved(t, goldenDict()))
	var d Dict
	n, err := d.ReadFrom(iotest.OneByteReader(bytes.NewReader(data)))
	require.NoError(t, err)
	require.EqualValues(t, len(data), n)
	require.Equal(t, goldenWords, maps.Collect(d.All()))
}

func TestDictLoadsUnderItsOwnFold(t *testing.T) {
	from := newDictPair(t, nil)
	for i := range 12_000 { // more than one chunk
		from.set(fmt.Sprint([]string{"É", "e", "x"}[i%3], i/2), uint64(i%7))
	}
	to := newDictPair(t, Fold)
	to.d.Set("replaced", 1)
	_, err := to.d.ReadFrom(bytes.NewReader(saved(t, from.d)))
	require.NoError(t, err)
	to.model = from.model
	to.check()
	to.query("E12", 30)
}

// The file was written under a Fold that told each of these pairs apart.
func TestDictKeepsWordsThatNowFoldAlike(t *testing.T) {
	data, err := os.ReadFile("testdata/v1-alike.dict")
	require.NoError(t, err)
	p := newDictPair(t, Fold)
	require.NoError(t, p.d.UnmarshalBinary(data))
	for i, word := range strings.Fields("baker's baker’s らーめん ラーメン \u0643\u062a\u0627\u0628 \u06a9\u062a\u0627\u0628 scam sc\U000E0020am 12 ١٢ 각 가ㄱ") {
		p.model[word] = uint64(i / 3)
	}
	p.check()
	p.query("baker's", 20)
}

func framed(body []byte) []byte {
	data, _ := dictFormat.Marshal(func(w *frame.Writer) { w.Bytes(body) })
	return data
}

func TestDictRefusesDamage(t *testing.T) {
	huge := strings.Repeat("\xff", 8) + "\x7f"
	var damaged [][]byte
	for _, body := range []string{
		"", huge, "\x01" + huge + "a", "\x01\x01a", "\x00\x00",
		"\x02\x01a\x01\x01a\x01", "\x03\x01a\x03\x01b\x02\x01a\x01", // a word twice
	} {
		damaged = append(damaged, framed([]byte(body)))
	}
	var d Dict
	d.Set("kept", 1)
	for _, data := range damaged {
		_, err := d.ReadFrom(bytes.NewReader(data))
		require.ErrorIs(t, err, ErrCorrupt, "%q", data)
		require.Equal(t, "kept", suggested(d.Complete("", 5)))
	}
}

type saveTo func([]byte) error

func (f saveTo) Write(p []byte) (int, error) { return len(p), f(p) }

func TestDictPassesOnIOErrors(t *testing.T) {
	broken := errors.New("broken")
	_, err := goldenDict().WriteTo(saveTo(func([]byte) error { return broken }))
	require.ErrorIs(t, err, broken)
	_, err = goldenDict().ReadFrom(iotest.ErrReader(broken))
	require.ErrorIs(t, err, broken)
	require.NotErrorIs(t, err, ErrCorrupt)
}

// The calls are made from inside the save, so one that waited for it would never end.
func TestNothingWaitsForASave(t *testing.T) {
	var d, loaded Dict
	for i := range 15_000 {
		d.Set(fmt.Sprint("word", i), uint64(i%9))
	}
	before := maps.Collect(d.All())
	var file bytes.Buffer
	writes := 0
	_, err := d.WriteTo(saveTo(func(p []byte) error {
		for i := writes; i < 15_000; i += 100 {
			require.True(t, d.Delete(fmt.Sprint("word", i)))
			d.Add(fmt.Sprint("word", i+50), 1)
		}
		writes++
		d.Set("new", uint64(writes))
		require.Equal(t, []Suggestion{{"new", uint64(writes), 1}}, d.Correct("nwe", 1, 5))
		file.Write(p)
		return nil
	}))
	require.NoError(t, err)
	require.Greater(t, writes, 1)
	_, err = loaded.ReadFrom(&file)
	require.NoError(t, err)
	require.True(t, maps.Equal(before, maps.Collect(loaded.All())))
}

func FuzzDictReadFrom(f *testing.F) {
	f.Add([]byte("\x03\x03car\x07\x04cart\x02\x01D\x01"))
	f.Add([]byte("\x03\x02ab\x01\x01b\x05\x02AB\x09"))
	f.Fuzz(func(t *testing.T, body []byte) {
		p := newDictPair(t, strings.ToLower)
		if _, err := p.d.ReadFrom(bytes.NewReader(framed(body))); err != nil {
			require.ErrorIs(t, err, ErrCorrupt)
		}
		p.model = maps.Collect(p.d.All())
		p.query("ab", 3)
		p.reload()
		p.check()
		for word := range p.model {
			p.delete(word)
		}
	})
}
