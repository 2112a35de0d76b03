package table

import (
	"fmt"
	"math/big"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/width"
)

var (
	decimal  = regexp.MustCompile(`^[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d{1,3})?$`)
	grouped  = regexp.MustCompile(`^[1-9]\d{0,2}((,\d{3})+|(\.\d{3})+|( \d{3})+|('\d{3})+)$`)
	oneGroup = regexp.MustCompile(`^\d+[.,]\d+$`)
)

// plain returns a number in ASCII.
func plain(cell string) string {
	if isSimple(cell) {
		return cell
	}
	return strings.Replace(width.Fold.String(cell), "−", "-", 1)
}

// isSimple reports whether cell has only digits, points and minus signs. Most
// numbers do, and need none of the slow checks.
func isSimple(cell string) bool { return strings.Trim(cell, "-.0123456789") == "" }

func hasDigit(s string) bool { return strings.ContainsFunc(s, unicode.IsDigit) }

func isNumber(cell string) bool {
	cell = plain(cell)
	return decimal.MatchString(cell) || grouped.MatchString(cell)
}

// Float returns cell i, which has a decimal point or comma and no mark between
// thousands. An error calls it by the given name.
func (r Row) Float(i int, name string) (float64, error) {
	if cell := plain(r.Cells[i]); isSimple(cell) || decimal.MatchString(cell) {
		if v, err := strconv.ParseFloat(strings.Replace(cell, ",", ".", 1), 64); err == nil {
			return v, nil
		}
	}
	return 0, fmt.Errorf("%s %q is not a number such as -33.87", name, r.Cells[i])
}

// Count returns cell i, which is a whole number such as 1200, 1200.0 or 1.2e3.
// Marks between thousands are read where they cannot be a decimal mark.
func (r Row) Count(i int) (uint64, error) {
	cell := plain(r.Cells[i])
	if n, err := strconv.ParseUint(cell, 10, 64); err == nil {
		return n, nil
	}
	if grouped.MatchString(cell) {
		if oneGroup.MatchString(cell) && (!r.comma || strings.Contains(cell, ".")) {
			return 0, fmt.Errorf("count %q may have a decimal mark or one between thousands: write it in plain digits", r.Cells[i])
		}
		cell = strings.NewReplacer(",", "", ".", "", " ", "", "'", "").Replace(cell)
	}
	if decimal.MatchString(cell) {
		if v, ok := new(big.Rat).SetString(strings.Replace(cell, ",", ".", 1)); ok && v.IsInt() && v.Num().IsUint64() {
			return v.Num().Uint64(), nil
		}
	}
	return 0, fmt.Errorf("count %q is not a whole number from 0 to 2^64-1", r.Cells[i])
}

// value returns cell i as either kind of number.
func (r Row) value(i int) (float64, error) {
	if v, err := r.Float(i, ""); err == nil && isSimple(r.Cells[i]) {
		return v, nil
	}
	if n, err := r.Count(i); err == nil {
		return float64(n), nil
	}
	return r.Float(i, "")
}
