package httpapi

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/sysalgo/sysalgo/shortener"
)

// maxBodyBytes has room for the longest URL with every byte written as \u00XX.
const maxBodyBytes = 6*shortener.MaxURLBytes + 2048

// parseRequest reads the body of a POST. It refuses an unknown field, because a
// misspelt "ttl" would otherwise make a link that lives for years.
func parseRequest(body []byte) (shortener.Request, error) {
	if !utf8.Valid(body) { // the decoder would replace bytes of the URL
		return shortener.Request{}, errors.New("the body is not UTF-8")
	}
	body = bytes.TrimPrefix(body, []byte("\ufeff")) // from a file that an editor saved
	var fields struct {
		URL   string `json:"url"`
		Alias string `json:"alias"`
		TTL   ttl    `json:"ttl"`
	}
	dec := json.NewDecoder(bytes.NewReader(body))
	dec.DisallowUnknownFields()
	err := dec.Decode(&fields)
	if err == nil && len(bytes.Trim(body[dec.InputOffset():], " \t\r\n")) > 0 {
		err = errors.New("more follows the object")
	}
	if errors.Is(err, io.EOF) {
		err = errors.New("the body is empty")
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok { // its own message names Go types
		err = fmt.Errorf("found a JSON %s at byte %d", wrong.Value, wrong.Offset)
	}
	if err != nil {
		return shortener.Request{}, fmt.Errorf(`send JSON like {"url": "https://example.com", "alias": "docs", "ttl": "36h"}: %s`,
			strings.TrimPrefix(err.Error(), "json: "))
	}
	return shortener.Request{URL: fields.URL, Alias: fields.Alias, TTL: time.Duration(fields.TTL)}, nil
}

// A ttl is a duration that JSON gives as seconds or as text.
type ttl time.Duration

func (t *ttl) UnmarshalJSON(data []byte) error {
	var text string
	var seconds float64
	switch {
	case json.Unmarshal(data, &text) == nil: // null too
		if text == "" {
			return nil
		}
		if d, err := time.ParseDuration(text); err == nil {
			*t = ttl(d)
			return nil
		}
	case json.Unmarshal(data, &seconds) == nil && math.Abs(seconds) < math.MaxInt64/1e9:
		// Round away from zero, which means the default.
		*t = ttl(math.Copysign(math.Ceil(math.Abs(seconds)*1e9), seconds))
		return nil
	}
	return fmt.Errorf("ttl %.40s is not a number of seconds, or a duration in h, m and s, of up to 292 years", data)
}
