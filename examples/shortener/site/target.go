package site

import (
	"net/url"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/idna"
)

var (
	urlParts = regexp.MustCompile(`^([^/?#]*//)([^/?#:]*)(.*)$`) // scheme, host and the rest
	escapes  = regexp.MustCompile(`(%[[:xdigit:]]{2})+`)
)

// A target is a link's URL as people read it.
type target struct {
	Site, Rest string // apart, so that right-to-left text cannot move from one to the other
	Punycode   string // the real host, if Site shows it in letters that may look like others
}

func targetOf(stored string) target {
	parts := urlParts.FindStringSubmatch(stored)
	if parts == nil {
		return target{Rest: unescape(stored, isLegible)}
	}
	scheme, host, rest := parts[1], parts[2], unescape(parts[3], isLegible)
	name, err := idna.Display.ToUnicode(host)
	if err != nil || strings.EqualFold(name, host) || strings.ContainsFunc(name, isInvisible) {
		return target{scheme + host, rest, ""}
	}
	return target{scheme + name, rest, host}
}

// unescape decodes the percent-encoded characters that wanted accepts.
func unescape(s string, wanted func(rune) bool) string {
	return escapes.ReplaceAllStringFunc(s, func(run string) string {
		var b strings.Builder
		for text, _ := url.PathUnescape(run); text != ""; {
			r, size := utf8.DecodeRuneInString(text)
			if r != utf8.RuneError && wanted(r) {
				b.WriteRune(r)
			} else {
				b.WriteString(run[:3*size])
			}
			text, run = text[size:], run[3*size:]
		}
		return b.String()
	})
}

// isLegible leaves out ASCII signs, since %2F and / differ in meaning.
func isLegible(r rune) bool { return r == ' ' || r >= utf8.RuneSelf && !isInvisible(r) }

// isInvisible reports whether r shows as nothing, or reorders the text around it.
func isInvisible(r rune) bool {
	const brailleBlank = '\u2800'
	return !unicode.IsPrint(r) || r == brailleBlank ||
		unicode.In(r, unicode.Other_Default_Ignorable_Code_Point, unicode.Variation_Selector)
}
