package trie

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/require"
)

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }

func inPieces(text string, size int) io.Reader {
	r := strings.NewReader(text)
	return readerFunc(func(p []byte) (int, error) { return r.Read(p[:min(size, len(p))]) })
}

// checkStreams compares the stream calls with those that take the whole text.
func checkStreams(t *testing.T, m *Matcher, text string, readSize int) {
	t.Helper()
	fail := func(call string) {
		t.Helper()
		t.Fatalf("%+v: %s is wrong in reads of %d of %+.200q", m.config, call, readSize, text)
	}
	var scanned []Match
	for match, err := range m.Scan(inPieces(text, readSize)) {
		if scanned = append(scanned, match); err != nil {
			fail("Scan")
		}
	}
	if !slices.Equal(scanned, slices.Collect(m.All(text))) {
		fail("Scan")
	}

	var got, want strings.Builder
	tag := func(match Match, text string) string { return "<" + strconv.Itoa(match.Start) + text + ">" }
	if m.ReplaceStream(&got, iotest.DataErrReader(inPieces(text, readSize)), tag) != nil ||
		got.String() != m.Replace(text, func(match Match) string { return tag(match, text[match.Start:match.End]) }) {
		fail("ReplaceStream")
	}

	done := 0
	for match := range m.Overlapping(text) {
		if match.Start >= done {
			want.WriteString(text[done:match.Start] + "#")
		}
		done = max(done, match.End)
	}
	got.Reset()
	if m.Redact(&got, inPieces(text, readSize), "#") != nil || got.String() != want.String()+text[done:] {
		fail("Redact")
	}
	if m.RedactString(text, "#") != got.String() {
		fail("RedactString")
	}
}

func mustMatcher(t *testing.T, c MatcherConfig, patterns ...string) *Matcher {
	t.Helper()
	m, err := NewMatcher(patterns, c)
	require.NoError(t, err)
	return m
}

func TestRedactHidesOverlaps(t *testing.T) {
	m := mustMatcher(t, MatcherConfig{}, "user:alice", "alice:hunter2")
	for text, want := range map[string]string{"user:alice:hunter2": "*", "user:aliceuser:alice!": "**!"} {
		var out strings.Builder
		require.NoError(t, m.Redact(&out, strings.NewReader(text), "*"))
		require.Equal(t, want, out.String())
		require.Equal(t, want, m.RedactString(text, "*"))
	}
}

func TestStreamCutAnywhere(t *testing.T) {
	const text = "carpet car\u00adpet pet cafe\u0301 ｶﾞ 我pet é\xe2\x84 Straße pet1\ufe0f\u20e3pet1 car\u200epet"
	for _, c := range matcherConfigs {
		m := mustMatcher(t, c, "pet", "car", "cafe", "ガ", "ｶ", "strasse")
		for size := 1; size <= len(text); size++ {
			checkStreams(t, m, text, size)
		}
	}
}

func TestStreamsWriteBeforeTheyWait(t *testing.T) {
	words, folded := MatcherConfig{WholeWords: true}, MatcherConfig{Fold: true}
	for _, test := range []struct {
		config     MatcherConfig
		read, want string
	}{
		{MatcherConfig{}, "a line\n", "a line\n"},
		{MatcherConfig{}, "my sec", "my "},
		{MatcherConfig{}, "my secret", "my "}, // it may be "secrets"
		{MatcherConfig{}, "my secrets", "my *"},
		{MatcherConfig{}, "caf\xc3", "caf\xc3"},
		{MatcherConfig{IgnoreCase: true}, "É SEC", "É "},
		{MatcherConfig{IgnoreCase: true}, "caf\xc3", "caf"},
		{words, "my secrets", "my "},
		{words, "my secrets\n", "my *\n"},
		{words, "parsec", "parsec"},
		{words, "my secrets1", "my "}, // the digit may become a keycap
		{folded, "my sécrets", "my "}, // an accent may follow
		{folded, "my sécrets\n", "my *\n"},
		{folded, "voilà", "voilà"},
		{folded, "你好", "你好"},
		{folded, "あか", "あ"}, // it may become が
	} {
		m := mustMatcher(t, test.config, "secret", "secrets", "が", strings.Repeat("x", 1000))
		for _, size := range []int{1, 100} {
			var out strings.Builder
			wait := readerFunc(func([]byte) (int, error) {
				require.Equal(t, test.want, out.String(), "%+v", test)
				return 0, io.ErrClosedPipe
			})
			require.ErrorIs(t, m.Redact(&out, io.MultiReader(inPieces(test.read, size), wait), "*"), io.ErrClosedPipe)
			require.Equal(t, test.want, out.String(), "what is held back stays unwritten")
		}
	}

	// The second pattern would start within a match, where ReplaceStream takes none.
	var out strings.Builder
	input := io.MultiReader(strings.NewReader("abc"), iotest.ErrReader(io.ErrClosedPipe))
	err := mustMatcher(t, MatcherConfig{}, "ab", "bcd").ReplaceStream(&out, input, func(Match, string) string { return "*" })
	require.ErrorIs(t, err, io.ErrClosedPipe)
	require.Equal(t, "*c", out.String())
}

func TestScanEndsWithTheError(t *testing.T) {
	m := mustMatcher(t, MatcherConfig{}, "ab")
	cutShort := fmt.Errorf("cut short: %w", io.EOF)
	for want, r := range map[error]io.Reader{
		cutShort:         iotest.ErrReader(cutShort),
		io.ErrNoProgress: readerFunc(func([]byte) (int, error) { return 0, nil }),
	} {
		var matches []Match
		var errs []error
		for match, err := range m.Scan(io.MultiReader(strings.NewReader("ab a"), r)) {
			matches, errs = append(matches, match), append(errs, err)
		}
		require.Equal(t, []Match{{0, 0, 2}, {}}, matches)
		require.Equal(t, []error{nil, want}, errs)
	}
}

func TestStreamsStopEarly(t *testing.T) {
	m := mustMatcher(t, MatcherConfig{}, "ab")
	for _, size := range []int{10, 10_000} {
		endless := readerFunc(func(p []byte) (int, error) { return copy(p, strings.Repeat("ab", size)), nil })
		for match, err := range m.Scan(endless) {
			require.NoError(t, err)
			require.Equal(t, Match{0, 0, 2}, match)
			break
		}
		r, w := io.Pipe()
		full := errors.New("disk full")
		r.CloseWithError(full)
		require.ErrorIs(t, m.Redact(w, endless, "a long mask, which fills the buffer"), full)
	}
}

func TestStreamOffsetsDoNotWrap(t *testing.T) {
	in := matchInput{dropped: math.MaxInt - 5}
	match, err := in.inStream(Match{0, 1, 5})
	require.NoError(t, err)
	require.Equal(t, Match{0, math.MaxInt - 4, math.MaxInt}, match)
	_, err = in.inStream(Match{0, 1, 6})
	require.ErrorIs(t, err, errStreamTooLong)
}

func TestStreamCostOnHostileInput(t *testing.T) {
	if testing.Short() {
		t.Skip("streams megabytes")
	}
	const size = 1 << 20
	for _, test := range []struct {
		config        MatcherConfig
		pattern, text string
		readSize      int
	}{
		{MatcherConfig{}, strings.Repeat("a", 5000) + "b", strings.Repeat("a", size/64), 1},
		{MatcherConfig{WholeWords: true}, "a", strings.Repeat("a", size), size},
		{MatcherConfig{WholeWords: true}, "a", "a" + strings.Repeat("\u00ad", size/2), size},
		{MatcherConfig{Fold: true}, "ab", "a" + strings.Repeat("\u0301", size/2), size},
	} {
		m := mustMatcher(t, test.config, test.pattern)
		in := matchInput{r: inPieces(test.text, test.readSize), credit: creditAtStart}
		for in.read() {
			require.True(t, in.search(m, func(Match) bool { return true }))
		}
		require.Less(t, cap(in.buf), 2*(2*maxPadding+streamReadBytes))
		require.Less(t, in.steps, int64(2*(creditAtStart+creditPerByte*len(test.text))))
	}
}
