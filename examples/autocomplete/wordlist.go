package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/sysalgo/sysalgo/examples/internal/textfile"
	"github.com/sysalgo/sysalgo/trie"
)

// separators may stand between a word and its count. Spreadsheets add the quotes.
const separators = " \u00a0\t,;\""

var (
	header        = regexp.MustCompile(`(?i)^(word[` + separators + `]+count|(count)[` + separators + `]+word)$`)
	groupedDigits = regexp.MustCompile(`[` + separators + `]\d{1,3}([, \x{a0}]\d{3})+$`)

	// In a phrase, a comma has a space after it and does not follow a count.
	extraColumn = regexp.MustCompile(`\t|[,;][^ ]|[,;] +\d+ *[,;]`)
)

// load reads a word list. The counts of a repeated word are added together, and
// a word without one counts once.
func load(r io.Reader, progress io.Writer) (*trie.Dict, error) {
	dict := trie.NewDict(strings.ToLower)
	var countFirst, anyCount bool
	var uncounted error // the first phrase with no count
	lines := bufio.NewScanner(textfile.NewReader(r))
	n := 1
	for ; lines.Scan(); n++ {
		if n%250_000 == 0 {
			fmt.Fprintf(progress, "read %d lines\n", n)
		}
		text := strings.Trim(lines.Text(), separators)
		if text == "" {
			continue
		}
		if dict.Len() == 0 {
			if m := header.FindStringSubmatch(text); m != nil {
				countFirst = m[2] != ""
				continue
			}
		}
		word, count, counted, err := parseLine(text, countFirst)
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", n, err)
		}
		if extraColumn.MatchString(word) {
			return nil, fmt.Errorf("line %d: %.60q has a column that is not a word or a count: keep only those two, with no header or the header word,count", n, text)
		}
		// Among counted words, such a line is more likely a title or a bad number.
		if !counted && uncounted == nil && strings.ContainsAny(word, separators) {
			uncounted = fmt.Errorf("line %d: %q has several words and no count, though other lines have counts: give it one or remove it", n, word)
		}
		if anyCount = anyCount || counted; anyCount && uncounted != nil {
			return nil, uncounted
		}
		dict.Add(strings.ReplaceAll(word, "\u00a0", " "), count)
	}
	if err := lines.Err(); errors.Is(err, bufio.ErrTooLong) {
		return nil, fmt.Errorf("line %d is longer than %d bytes: put one word on each line", n, bufio.MaxScanTokenSize)
	} else if err != nil {
		return nil, fmt.Errorf("line %d: %w", n, err)
	}
	if dict.Len() == 0 {
		return nil, errors.New("there are no words")
	}
	return dict, nil
}

// parseLine splits a line, which has no separator at either end.
func parseLine(text string, countFirst bool) (word string, count uint64, counted bool, err error) {
	if !utf8.ValidString(text) || strings.Contains(text, "\x00") {
		return "", 0, false, fmt.Errorf("%.40q is not UTF-8 text: save the file as UTF-8", text)
	}
	if strings.Contains(text, "\r") {
		return "", 0, false, fmt.Errorf("%.40q has a bare CR: save the file with LF or CRLF line ends", text)
	}
	fields := strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(separators, r) })
	if len(fields) == 1 {
		return text, 1, false, nil
	}
	number := fields[len(fields)-1]
	word = strings.TrimSuffix(text, number)
	if countFirst {
		number = fields[0]
		word = strings.TrimPrefix(text, number)
	}
	if !strings.ContainsAny(number, "0123456789") {
		return text, 1, false, nil
	}
	if groupedDigits.MatchString(text) {
		return "", 0, false, fmt.Errorf("cannot tell where the count starts in %q: write it in plain digits, after a tab", text)
	}
	if count, err = strconv.ParseUint(number, 10, 64); err != nil {
		return "", 0, false, fmt.Errorf("count %q is not a whole number in plain digits, from 0 to 2^64-1", number)
	}
	return strings.Trim(word, separators), count, true, nil
}
