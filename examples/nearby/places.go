package main

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/sysalgo/sysalgo/examples/internal/textfile"
	"github.com/sysalgo/sysalgo/quadtree"
)

// headings holds the names that each column may have, the preferred one first.
var headings = [3][]string{
	{"name", "place", "city", "title"},
	{"lat", "latitude"},
	{"lon", "longitude", "lng", "long"},
}

// readPlaces inserts each row of a CSV file.
func readPlaces(places *quadtree.Globe[string], r io.Reader, progress io.Writer) error {
	rows := csv.NewReader(textfile.NewReader(r))
	rows.FieldsPerRecord = -1
	rows.TrimLeadingSpace = true
	var table *columns
	for {
		row, err := rows.Read()
		if table == nil && strings.Contains(strings.Join(row, ""), "\r") {
			return errors.New("line 1: the lines end in CR alone; save the file as CSV UTF-8, which ends them in CRLF")
		}
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return fmt.Errorf("%w; the file must be CSV, with commas between columns", err)
		}
		for i := range row {
			row[i] = strings.Join(strings.Fields(row[i]), " ")
		}
		switch text := strings.Join(row, ""); {
		case text == "":
		case !utf8.ValidString(text) || strings.Contains(text, "\x00"):
			err = errors.New("the text is not UTF-8; save the file as CSV UTF-8")
		case table == nil:
			table, err = findColumns(row)
		default:
			if err = table.insert(places, row); err == nil && places.Len()%500_000 == 0 {
				fmt.Fprintf(progress, "read %d places\n", places.Len())
			}
		}
		if err != nil {
			line, _ := rows.FieldPos(0)
			return fmt.Errorf("line %d: %w", line, err)
		}
	}
	if places.Len() == 0 {
		return errors.New("the file has no places")
	}
	return nil
}

// columns says where each field is in a row, and how many the header has.
type columns struct{ name, lat, lon, width int }

func findColumns(header []string) (*columns, error) {
	var at [3]int
	for i, names := range headings {
		for _, name := range names {
			if at[i] = slices.IndexFunc(header, func(h string) bool { return strings.EqualFold(h, name) }); at[i] >= 0 {
				break
			}
		}
		if at[i] < 0 {
			return nil, fmt.Errorf("no %q column in %.80q; the first row must be a header such as name,lat,lon, with commas between columns",
				names[0], strings.Join(header, ","))
		}
	}
	return &columns{at[0], at[1], at[2], len(header)}, nil
}

func (c *columns) insert(places *quadtree.Globe[string], row []string) error {
	if len(row) <= max(c.name, c.lat, c.lon) {
		return fmt.Errorf("%d columns, where the header has %d", len(row), c.width)
	}
	if len(row) > c.width && strings.Join(row[c.width:], "") != "" {
		return fmt.Errorf("%d columns, where the header has %d; put quotes around text with a comma, and use a decimal point", len(row), c.width)
	}
	lat, err := strconv.ParseFloat(row[c.lat], 64)
	if err != nil {
		return fmt.Errorf("latitude %q is not a number such as -33.87", row[c.lat])
	}
	lon, err := strconv.ParseFloat(row[c.lon], 64)
	if err != nil {
		return fmt.Errorf("longitude %q is not a number such as 151.21", row[c.lon])
	}
	return places.Insert(quadtree.LatLon{Lat: lat, Lon: lon}, row[c.name])
}
