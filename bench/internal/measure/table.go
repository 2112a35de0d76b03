package measure

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// A table is a Markdown table whose notes follow it, each told once.
type table struct {
	title, header string
	rows, notes   []string
}

func (t *table) add(cells ...string) {
	t.rows = append(t.rows, "| "+strings.Join(cells, " | ")+" |\n")
}

// label returns a row's name, marked with the number of its note.
func (t *table) label(name, note string) string {
	if note == "" {
		return name
	}
	if !slices.Contains(t.notes, note) {
		t.notes = append(t.notes, note)
	}
	return fmt.Sprintf("%s (%d)", name, slices.Index(t.notes, note)+1)
}

func (t *table) String() string {
	if len(t.rows) == 0 {
		return ""
	}
	rule := strings.Repeat("|---", strings.Count(t.header, "|")-1) + "|"
	s := fmt.Sprintf("\n%s\n%s\n%s", t.header, rule, strings.Join(t.rows, ""))
	if t.title != "" {
		s = "\n**" + t.title + "**\n" + s
	}
	if len(t.notes) > 0 {
		s += "\n"
	}
	for i, note := range t.notes {
		s += fmt.Sprintf("%d. %s\n", i+1, note)
	}
	return s
}

// markdown returns all the suite's results.
func (s suiteResult) markdown() string {
	const columns = "| Work | sysalgo | Against | Its time | %s | Target |"
	tables := map[Role]*table{
		Peer:  {title: "Against other code", header: fmt.Sprintf(columns, "Its time over ours")},
		Floor: {title: "Above the floor", header: fmt.Sprintf(columns, "Our time over its")},
		Self:  {title: "Growth and hostile input", header: fmt.Sprintf(columns, "Our time over its")},
	}
	figures := &table{title: "Other measurements", header: "| Measurement | sysalgo | Beside | Target |"}
	for _, g := range s.Groups {
		for _, r := range g.Races {
			for role, t := range tables {
				r.addRows(t, role)
			}
		}
		for _, f := range g.Figures {
			f.addRow(figures)
		}
	}
	return fmt.Sprintf("\n## %s\n%v%v%v%v", s.Name, tables[Peer], tables[Floor], tables[Self], figures)
}

// addRows adds a row for each other entrant that has the role.
func (r raceResult) addRows(t *table, role Role) {
	ours, others := r.Times[0], r.Times[1:]
	if len(others) == 0 && role == Peer {
		t.add(t.label(r.Name, r.Note), r.ourTime(), "", "", "", "")
	}
	first := true
	for _, other := range others {
		if other.Role != role {
			continue
		}
		name, ourTime := "", ""
		if first {
			name, ourTime, first = t.label(r.Name, r.Note), r.ourTime(), false
		}
		ratio, target, _ := other.against(ours)
		t.add(name, ourTime, other.label(), duration(other.Nanos), number(ratio)+"×", target)
	}
}

func (r raceResult) ourTime() string {
	const stray = 0.005 // the runtime's own allocations, and a pass's set-up
	switch ours := r.Times[0]; {
	case !r.NoAlloc:
		return duration(ours.Nanos)
	case ours.Allocs < stray:
		return duration(ours.Nanos) + ", no allocation"
	default:
		return duration(ours.Nanos) + ", " + verdict(number(ours.Allocs)+" allocations", false)
	}
}

func (f Figure) addRow(t *table) {
	var others []string
	for _, v := range f.Others {
		others = append(others, v.Name+" "+number(v.Value))
	}
	target := ""
	if f.AtMost > 0 {
		target = verdict("at most "+number(f.AtMost), !f.missed())
	}
	t.add(t.label(f.Name, f.Note), number(f.Ours)+" "+f.Unit, strings.Join(others, "; "), target)
}

func (f Figure) missed() bool { return f.AtMost > 0 && f.Ours > f.AtMost }

func verdict(target string, met bool) string {
	if met {
		return target + ": met"
	}
	return target + ": **missed**"
}

// number prints three significant digits, or all those before the point.
func number(v float64) string {
	if math.Abs(v) >= 999.5 {
		return strconv.FormatFloat(v, 'f', 0, 64)
	}
	return strconv.FormatFloat(v, 'g', 3, 64)
}

func duration(nanos float64) string {
	for _, unit := range []string{" ns", " µs", " ms"} {
		if nanos < 999.5 {
			return number(nanos) + unit
		}
		nanos /= 1000
	}
	return number(nanos) + " s"
}
