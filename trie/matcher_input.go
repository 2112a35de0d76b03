package trie

import (
	"errors"
	"io"
	"math"
	"slices"
	"sync"
	"unicode/utf8"

	"github.com/sysalgo/sysalgo/trie/internal/fold"
)

// A matchInput is a search of a stream. It holds the part that is still needed:
//
//	buf   | context | decided | may still start a match |
//	      context   resume    next
//
// The context shows whether a word starts after it. The search goes on from the
// start of a character, which with Fold may lie before next. Offsets are those of buf.
type matchInput struct {
	matchSearch
	r       io.Reader
	err     error // that of the last read
	buf     []byte
	dropped int64 // the bytes of the stream before buf
	context int   // where the context starts
	resume  int
	credit  int64 // how many bytes may yet be searched
}

const (
	streamReadBytes = 64 << 10
	maxEmptyReads   = 100

	// Text that is held back is searched again after each read. So that short
	// reads within a long pattern cannot make that quadratic, each byte read pays
	// for a fixed number searched. Past that, the search waits for more text.
	creditAtStart, creditPerByte = 1 << 20, 16
)

var matchInputs = sync.Pool{New: func() any { return new(matchInput) }}

func newMatchInput(r io.Reader, kind matchKind) *matchInput {
	in := matchInputs.Get().(*matchInput)
	*in = matchInput{matchSearch: matchSearch{block: in.block, kind: kind}, r: r, buf: in.buf[:0], credit: creditAtStart}
	return in
}

func (in *matchInput) release() {
	in.r = nil
	matchInputs.Put(in)
}

// read drops what is done with, and reads until there is something to search. It
// returns false if an earlier read ended the stream.
func (in *matchInput) read() bool {
	if in.err != nil {
		return false
	}
	if drop := in.context; drop > 0 {
		in.buf = slices.Delete(in.buf, 0, drop)
		in.dropped, in.context, in.resume, in.next = in.dropped+int64(drop), 0, in.resume-drop, in.next-drop
	}
	for {
		in.readOnce()
		if cost := int64(len(in.buf)); cost <= in.credit || in.err != nil {
			in.credit -= cost
			return true
		}
	}
}

func (in *matchInput) readOnce() {
	in.buf = slices.Grow(in.buf, streamReadBytes)
	for range maxEmptyReads {
		n, err := in.r.Read(in.buf[len(in.buf):cap(in.buf)])
		if n > 0 || err != nil {
			in.buf, in.err = in.buf[:len(in.buf)+n], err
			in.credit += creditPerByte * int64(n)
			return
		}
	}
	in.err = io.ErrNoProgress
}

// ended reports whether the whole text has been read. An error that only wraps
// io.EOF is a failure, as it is for io.Copy.
func (in *matchInput) ended() bool { return in.err == io.EOF } //nolint:errorlint // see above

// failure returns the error that cut the stream short, if one did.
func (in *matchInput) failure() error {
	if in.ended() {
		return nil
	}
	return in.err
}

var errStreamTooLong = errors.New("trie: a match lies past the largest offset that an int holds")

// inStream returns match with offsets from the start of the stream.
func (in *matchInput) inStream(match Match) (Match, error) {
	if in.dropped > int64(math.MaxInt-match.End) {
		return Match{}, errStreamTooLong
	}
	return Match{match.Pattern, match.Start + int(in.dropped), match.End + int(in.dropped)}, nil
}

// search reports the matches that no further text can change, and moves next as
// far on as it can. It returns false if yield does.
func (in *matchInput) search(m *Matcher, yield func(Match) bool) bool {
	text, b := viewString(in.buf), &in.block
	in.words = wordFinder{unspaced: m.config.Unspaced}
	if m.Len() == 0 || in.ended() {
		more := m.Len() == 0 || in.finish(m, text, in.resume, yield)
		in.context, in.resume, in.next = len(text), len(text), len(text)
		return more
	}
	if m.config.readsRunes() {
		text = withoutPartialRune(text)
	}
	settled := len(text)
	if m.config.WholeWords {
		settled = in.words.settled(text)
	}
	for {
		b.load(m, text, in.resume, m.blockSize(lastMatchBlock))
		if b.reach() >= settled {
			return in.searchTail(m, text, settled, yield)
		}
		if !in.report(m, text, in.trace(m), yield) {
			return false
		}
		in.resume = b.end()
	}
}

// searchTail searches the last block of what has been read. It stops at the first
// place where a match could start that the text to come may make or change.
// The word boundaries before settled are known.
func (in *matchInput) searchTail(m *Matcher, text string, settled int, yield func(Match) bool) bool {
	b := &in.block
	if b.reach() < len(text) {
		b.load(m, text, b.base, math.MaxInt)
	}
	b.n = len(b.Bytes)
	if m.config.Fold {
		settled = min(settled, b.base+fold.Settled(text[b.base:]))
	}
	// With these, what follows a match may still lengthen it or rule it out.
	endIsOpen := m.config.Fold || m.config.WholeWords

	starts, open := in.trace(m), b.position(settled)
	for at, unfinished := range m.automaton.Prefixes(b.Bytes[:open]) {
		offset, ok := b.offset(at)
		if !ok || !unfinished && !endIsOpen {
			continue
		}
		before, _ := slices.BinarySearch(starts, uint32(at))
		if !in.report(m, text, starts[:before], yield) {
			return false
		}
		if starts = starts[before:]; at == open || in.mayStart(m, text, offset) {
			in.next, in.resume = max(in.next, offset), offset
			break
		}
	}
	if m.config.Fold {
		in.resume = b.base + fold.CharStart(text[b.base:], in.resume-b.base)
	}
	if in.context = in.resume; m.config.WholeWords {
		in.context = in.words.context(text, in.resume)
	}
	return true
}

// withoutPartialRune cuts off the first bytes of a rune whose others are yet to come.
func withoutPartialRune(text string) string {
	for i := len(text) - 1; i >= max(0, len(text)-utf8.UTFMax+1); i-- {
		if utf8.RuneStart(text[i]) && !utf8.FullRuneInString(text[i:]) {
			return text[:i]
		}
	}
	return text
}
