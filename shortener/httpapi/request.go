package httpapi

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/sysalgo/sysalgo/shortener"
)

// maxBodyBytes has room for the longest URL with every byte written as \u00XX.
const maxBodyBytes = 6*shortener.MaxURLBytes + 2048

// defaultLimit is the length of a list whose request gives none.
const defaultLimit = 100

// readBody returns the body of a POST or PATCH. It does not pass on an error from
// the connection, which names both its addresses.
func readBody(w http.ResponseWriter, r *http.Request) ([]byte, error) {
	if r.Method != http.MethodPost && r.Method != http.MethodPatch {
		return nil, nil
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBodyBytes))
	switch _, tooLong := errors.AsType[*http.MaxBytesError](err); {
	case tooLong:
		return nil, refuse(http.StatusRequestEntityTooLarge,
			fmt.Sprintf("the body is above %d bytes; a URL may have %d", maxBodyBytes, shortener.MaxURLBytes))
	case errors.Is(err, os.ErrDeadlineExceeded):
		return nil, refuse(http.StatusRequestTimeout, "the body did not arrive in time")
	case err != nil:
		return nil, refuse(http.StatusBadRequest, "the body did not arrive whole")
	}
	return body, nil
}

type requestJSON struct {
	URL   string `json:"url"`
	Alias string `json:"alias"`
	TTL   ttl    `json:"ttl"`
}

type changeJSON struct {
	URL string `json:"url"`
	TTL ttl    `json:"ttl"`
}

// parseRequest reads the body of a POST.
func parseRequest(body []byte) (shortener.Request, error) {
	f, err := parseJSON[requestJSON](body, `{"url": "https://example.com", "alias": "docs", "ttl": "36h"}`)
	return shortener.Request{URL: f.URL, Alias: f.Alias, TTL: time.Duration(f.TTL)}, err
}

// parseChange reads the body of a PATCH.
func parseChange(body []byte) (shortener.Change, error) {
	f, err := parseJSON[changeJSON](body, `{"url": "https://example.com", "ttl": "36h"}`)
	return shortener.Change{URL: f.URL, TTL: time.Duration(f.TTL)}, err
}

// parseJSON refuses an unknown field, because a misspelt "ttl" would otherwise
// leave a link to live for years.
func parseJSON[T requestJSON | changeJSON](body []byte, example string) (T, error) {
	var fields, none T
	if !utf8.Valid(body) { // the decoder would replace bytes of the URL
		return none, refuse(http.StatusBadRequest, "the body is not UTF-8")
	}
	body = bytes.TrimPrefix(body, []byte("\ufeff")) // from a file that an editor saved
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
		return none, refuse(http.StatusBadRequest, "send JSON like "+example+": "+strings.TrimPrefix(err.Error(), "json: "))
	}
	return fields, nil
}

// parsePage reads the query of a list.
func parsePage(query url.Values) (after string, limit int, err error) {
	limit = defaultLimit
	if text := query.Get("limit"); text != "" {
		if limit, err = strconv.Atoi(text); err != nil || limit < 1 {
			return "", 0, refuse(http.StatusBadRequest, fmt.Sprintf("limit %.40q is not a whole number above zero", text))
		}
	}
	return query.Get("after"), limit, nil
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
