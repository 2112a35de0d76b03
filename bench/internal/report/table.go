// Package report turns results into the manual's tables and its chart.
package report

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/sysalgo/sysalgo/bench/internal/measure"
)

// Tables returns a suite's races, its growth and its figures, in Markdown.
func Tables(r measure.Result) string {
	var races, growth, figures [][]string
	for _, t := range r.Timings {
		if t.Growth {
			large, tenth := t.Entrants[0], t.Entrants[1]
			growth = append(growth, []string{
				t.Name, tenth.Name + ": " + duration(tenth.Nanos), large.Name + ": " + duration(large.Nanos), times(1 / tenth.Ratio),
			})
		} else {
			races = append(races, raceRow(t))
		}
	}
	for _, f := range r.Figures {
		var others []string
		for _, name := range slices.Sorted(maps.Keys(f.Others)) {
			others = append(others, name+" "+number(f.Others[name]))
		}
		figures = append(figures, []string{f.Name, number(f.Ours) + " " + f.Unit, strings.Join(others, "; ")})
	}
	return table(races, "Job", measure.Ours, "Fastest peer", "Ratio", "For scale") +
		table(growth, "Growth", "Small", "Ten times the size", "Time grows") +
		table(figures, "Measurement", measure.Ours, "Beside")
}

func raceRow(t measure.Timing) []string {
	var ratio string
	peer, ok := fastestPeer(t)
	if ok {
		ratio = times(peer.Ratio)
		if peer.Ratio < 0.9995 { // and so does not print as 1×
			ratio = "**" + ratio + "**"
		}
	}
	var forScale []string
	for _, e := range t.Entrants {
		if e.ForScale {
			forScale = append(forScale, e.Name+" "+times(e.Ratio))
		}
	}
	return []string{t.Name, duration(t.Entrants[0].Nanos), peer.Name, ratio, strings.Join(forScale, "; ")}
}

// fastestPeer reports false if the race had no peer.
func fastestPeer(t measure.Timing) (best measure.Time, ok bool) {
	for _, e := range t.Entrants[1:] {
		if !t.Growth && !e.ForScale && (!ok || e.Ratio < best.Ratio) {
			best, ok = e, true
		}
	}
	return best, ok
}

// table returns a table and the blank line before it. It leaves out the columns
// that are empty, and so returns nothing if there are no rows.
func table(rows [][]string, header ...string) string {
	var b strings.Builder
	for _, cells := range append([][]string{header, slices.Repeat([]string{"---"}, len(header))}, rows...) {
		for i, cell := range cells {
			if slices.ContainsFunc(rows, func(row []string) bool { return row[i] != "" }) {
				fmt.Fprintf(&b, "| %s ", cell)
			}
		}
		if b.Len() == 0 {
			return ""
		}
		b.WriteString("|\n")
	}
	return "\n" + b.String()
}

// number prints three significant digits, or all those before the point.
func number(v float64) string {
	if math.Abs(v) >= 999.5 {
		return strconv.FormatFloat(v, 'f', 0, 64)
	}
	return strconv.FormatFloat(v, 'g', 3, 64)
}

func times(ratio float64) string { return number(ratio) + "×" }

func duration(nanos float64) string {
	for _, unit := range []string{" ns", " µs", " ms"} {
		if nanos < 999.5 {
			return number(nanos) + unit
		}
		nanos /= 1000
	}
	return number(nanos) + " s"
}
