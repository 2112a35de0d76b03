package trie

import (
	"bufio"
	"io"
	"iter"
	"sync"
)

// Scan yields the matches that [Matcher.All] finds in the text of r, with offsets
// from its start. Each comes as soon as no further text could change it. If r
// fails, the last pair holds its error.
//
// It needs memory in proportion to the longest pattern, and not to the text. The
// first stream of a Matcher also builds an index of the patterns' prefixes.
func (m *Matcher) Scan(r io.Reader) iter.Seq2[Match, error] {
	return func(yield func(Match, error) bool) {
		in := newMatchInput(r, leftmostLongest)
		defer in.release()
		var tooFar error
		found := func(match Match) bool {
			match, tooFar = in.inStream(match)
			return yield(match, tooFar) && tooFar == nil
		}
		for in.read() {
			if !in.search(m, found) {
				return
			}
		}
		if err := in.failure(); err != nil {
			yield(Match{}, err)
		}
	}
}

// ReplaceStream copies r to w, with each match of [Matcher.Scan] replaced by what
// with returns for it and its text. It returns the first error of r or w.
//
// Before each read it writes all that can no longer be part of a match, so it can
// follow a live log. If r fails, the text that it was holding back is not written.
func (m *Matcher) ReplaceStream(w io.Writer, r io.Reader, with func(m Match, text string) string) error {
	return m.rewrite(w, r, leftmostLongest, func(in *matchInput, match Match) (string, error) {
		text := string(in.buf[match.Start:match.End])
		match, err := in.inStream(match)
		if err != nil {
			return "", err
		}
		return with(match, text), nil
	})
}

// Redact is like [Matcher.ReplaceStream], but hides every match of
// [Matcher.Overlapping]. It writes one mask for each run of matches that overlap.
// Matches that only touch get one each.
func (m *Matcher) Redact(w io.Writer, r io.Reader, mask string) error {
	return m.rewrite(w, r, longestAtEach, func(*matchInput, Match) (string, error) { return mask, nil })
}

var streamWriters = sync.Pool{New: func() any { return bufio.NewWriterSize(nil, streamReadBytes) }}

// rewrite copies r to w. In place of each run of overlapping matches it writes
// what with returns for the first.
func (m *Matcher) rewrite(w io.Writer, r io.Reader, kind matchKind, with func(*matchInput, Match) (string, error)) (err error) {
	in, out := newMatchInput(r, kind), streamWriters.Get().(*bufio.Writer)
	out.Reset(w)
	defer func() {
		in.release()
		out.Reset(nil)
		streamWriters.Put(out)
	}()

	var done int64 // the offset in the stream up to which the text is written or hidden
	copyTo := func(end int) {
		if from := int(done - in.dropped); from < end {
			_, _ = out.Write(in.buf[from:end]) // out keeps its first error
			done = in.dropped + int64(end)
		}
	}
	found := func(match Match) bool {
		if in.dropped+int64(match.Start) >= done {
			copyTo(match.Start)
			var text string
			if text, err = with(in, match); err == nil {
				_, err = out.WriteString(text)
			}
		}
		done = max(done, in.dropped+int64(match.End))
		return err == nil
	}
	for in.read() {
		if !in.search(m, found) {
			return err
		}
		copyTo(in.next)
		if err := out.Flush(); err != nil {
			return err
		}
	}
	return in.failure()
}
