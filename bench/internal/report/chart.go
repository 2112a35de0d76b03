package report

import (
	"cmp"
	"fmt"
	"html"
	"math"
	"slices"
	"strings"

	"github.com/sysalgo/sysalgo/bench/internal/measure"
)

// A row is one race's ratio to its fastest peer.
type row struct {
	name  string
	ratio float64
}

// A bar is the whole result of one package.
type bar struct {
	name        string
	jobs, rows  int
	mean        float64
	worst, best row
}

// newBar applies the chart's rule. Every race that has a peer counts. A job is a
// race's name up to the first slash, and each job has the same weight, however
// many inputs it was raced on. It reports false if the suite has no bar.
func newBar(r measure.Result) (bar, bool) {
	var rows []row
	byJob := map[string][]float64{}
	for _, t := range r.Timings {
		if peer, ok := fastestPeer(t); ok {
			job, _, _ := strings.Cut(t.Name, "/")
			rows, byJob[job] = append(rows, row{t.Name, peer.Ratio}), append(byJob[job], peer.Ratio)
		}
	}
	if r.NoBar || len(rows) == 0 {
		return bar{}, false
	}
	var jobs []float64
	for _, ratios := range byJob {
		jobs = append(jobs, geometricMean(ratios))
	}
	byRatio := func(a, b row) int { return cmp.Compare(a.ratio, b.ratio) }
	return bar{r.Name, len(jobs), len(rows), geometricMean(jobs), slices.MinFunc(rows, byRatio), slices.MaxFunc(rows, byRatio)}, true
}

func geometricMean(values []float64) float64 {
	var sum float64
	for _, v := range values {
		sum += math.Log(v)
	}
	return math.Exp(sum / float64(len(values)))
}

// Chart draws a bar for each package as SVG. The scale is logarithmic, and the
// bars start at 1×.
func Chart(results []measure.Result) string {
	const width, top, barHeight, plotLeft, plotWidth = 1000, 84, 44, 196, 380
	var bars []bar
	lo, hi := -1.0, 1.0 // the ends of the scale, as powers of two
	for _, r := range results {
		if b, ok := newBar(r); ok {
			bars = append(bars, b)
			lo, hi = min(lo, math.Floor(math.Log2(b.worst.ratio))), max(hi, math.Ceil(math.Log2(b.best.ratio)))
		}
	}
	x := func(ratio float64) int { return plotLeft + int(math.Round(plotWidth*(math.Log2(ratio)-lo)/(hi-lo))) }
	bottom := top + barHeight*len(bars)

	var svg strings.Builder
	element := func(format string, args ...any) { fmt.Fprintf(&svg, format+"\n", args...) }
	text := func(x, y int, style, text string) {
		element(`<text x="%d" y="%d" %s>%s</text>`, x, y, style, html.EscapeString(text))
	}
	const gray, heading = `fill="#555"`, `font-size="15" font-weight="bold"`
	element(`<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" font-family="sans-serif" font-size="12">`, width, bottom+12)
	element(`<rect width="100%%" height="100%%" fill="#fff"/>`)
	text(12, 24, heading, "How many times faster sysalgo is than the fastest peer for each job")
	text(12, 44, gray, "A bar is the geometric mean over all of a package's jobs. "+
		"Its line runs from the worst row to the best. Below 1× a peer is faster.")
	for power := lo; power <= hi; power++ {
		tick, stroke := math.Exp2(power), "#e2e2e2"
		label := times(tick)
		if power < 0 {
			label = "1/" + times(1/tick)
		} else if power == 0 {
			stroke = "#777"
		}
		element(`<path d="M%d %dV%d" stroke="%s"/>`, x(tick), top-4, bottom, stroke)
		text(x(tick), top-10, gray+` text-anchor="middle" font-size="11"`, label)
	}
	for i, b := range bars {
		y, fill := top+barHeight*i+barHeight/2, "#6aaee0"
		if b.mean < 1 {
			fill = "#ee8f7a"
		}
		text(12, y-1, heading, b.name)
		text(12, y+14, gray, fmt.Sprintf("%d jobs, %d rows", b.jobs, b.rows))
		text(plotLeft-16, y+5, heading+` text-anchor="end"`, times(b.mean))
		element(`<path d="M%d %dH%d" stroke="%s" stroke-width="22"/>`, x(1), y, x(b.mean), fill)
		element(`<path d="M%d %dv10m0 -5H%dm0 -5v10" stroke="#222" stroke-width="1.5" fill="none"/>`, x(b.worst.ratio), y-5, x(b.best.ratio))
		text(plotLeft+plotWidth+20, y-3, gray, "worst "+times(b.worst.ratio)+": "+b.worst.name)
		text(plotLeft+plotWidth+20, y+12, gray, "best "+times(b.best.ratio)+": "+b.best.name)
	}
	return svg.String() + "</svg>\n"
}
