package measure

import (
	"fmt"
	"html"
	"math"
	"strings"
)

// A headline is a race's result against its fastest peer.
type headline struct {
	suite, race, peer string
	lead              float64
}

// headlines returns the races that the README shows.
func headlines(results []suiteResult) []headline {
	var all []headline
	for _, s := range results {
		for _, g := range s.Groups {
			for _, r := range g.Races {
				if peer, ok := r.rival(); ok && r.Headline {
					all = append(all, headline{s.Name, r.Name, peer.label(), peer.Nanos / r.Times[0].Nanos})
				}
			}
		}
	}
	return all
}

// chart draws the headlines as bars on a logarithmic scale that starts at 1×.
func chart(rows []headline) string {
	const width, top, rowHeight, labels, plot = 1080, 56, 20, 370, 300
	lo, hi := 0.0, 1.0
	for _, h := range rows {
		lo, hi = min(lo, math.Log2(h.lead)), max(hi, math.Log2(h.lead))
	}
	x := func(log float64) float64 { return labels + plot*(log-lo)/(hi-lo) }
	height := top + rowHeight*len(rows) + 12

	var b strings.Builder
	fmt.Fprintf(&b, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" font-family="sans-serif" font-size="12">
<rect width="100%%" height="100%%" fill="#fff"/>
<text x="12" y="22" font-size="14" font-weight="bold">How many times faster sysalgo is than the fastest peer (log scale)</text>
`, width, height)
	for log := math.Ceil(lo); log <= hi; log++ {
		fmt.Fprintf(&b, `<path d="M%.1[1]f %[2]dV%[3]d" stroke="#ddd"/><text x="%.1[1]f" y="%[4]d" text-anchor="middle" fill="#666">%[5]g×</text>`+"\n",
			x(log), top-4, height-10, top-10, math.Exp2(log))
	}
	for i, h := range rows {
		y, one, end := top+rowHeight*i, x(0), x(math.Log2(h.lead))
		color := "#2a78b5"
		if h.lead < 1 {
			color = "#c8553d"
		}
		if i == 0 || rows[i-1].suite != h.suite {
			fmt.Fprintf(&b, `<text x="12" y="%d" font-weight="bold">%s</text>`+"\n", y+13, html.EscapeString(h.suite))
		}
		fmt.Fprintf(&b, `<text x="95" y="%[1]d">%[2]s</text><rect x="%.1[3]f" y="%[4]d" width="%.1[5]f" height="15" fill="%[6]s"/>`+
			`<text x="%.1[7]f" y="%[1]d"><tspan font-weight="bold">%[8]s×</tspan><tspan dx="5" fill="#666">%[9]s</tspan></text>`+"\n",
			y+13, html.EscapeString(h.race), min(one, end), y+1, math.Abs(end-one), color,
			max(one, end)+6, number(h.lead), html.EscapeString(h.peer))
	}
	return b.String() + "</svg>\n"
}
