package measure

import (
	"fmt"
	"slices"
	"strings"
)

// rival returns the fastest peer of a race.
func (r raceResult) rival() (timing, bool) { return r.fastest(func(timing) bool { return true }) }

func (r raceResult) fastest(among func(timing) bool) (best timing, ok bool) {
	for _, t := range r.Times[1:] {
		if t.Role == Peer && among(t) && (!ok || t.Nanos < best.Nanos) {
			best, ok = t, true
		}
	}
	return best, ok
}

// label returns an entrant's name, with what it leaves undone.
func (t timing) label() string {
	if t.Lesser == "" {
		return t.Name
	}
	return t.Name + " (" + t.Lesser + ")"
}

// against returns an entrant's ratio and its target, as the tables print them.
// For a peer it is how many times faster ours is, and otherwise how many times slower.
func (t timing) against(ours timing) (ratio float64, target string, missed bool) {
	lead := t.Nanos / ours.Nanos
	if ratio = lead; t.Role != Peer {
		ratio = 1 / lead
	}
	switch {
	case t.Target > 0:
		target, missed = number(t.Target)+"×", lead < t.Target
	case t.Within > 0:
		target, missed = "within "+number(t.Within)+"×", 1/lead > t.Within
	default:
		return ratio, "", false
	}
	return ratio, verdict(target, !missed), missed
}

// level is how close a peer must be for the race to count as a draw.
const level = 0.95

// brief returns the suite's section of the performance page: its main rows, and
// every row that is lost or misses a target. A race stands against its fastest
// peer, and against any entrant whose target it misses. A headline also stands
// against the fastest other peer that has a target, unless it leads one already.
func (s suiteResult) brief() string {
	races := &table{header: "| Work | sysalgo | Against | Ratio | Target |"}
	figures := &table{header: "| Measurement | sysalgo | Beside | Target |"}
	var reasons []string
	explain := func(lost bool, reason string) {
		if lost && reason != "" && !slices.Contains(reasons, reason) {
			reasons = append(reasons, reason)
		}
	}
	for _, g := range s.Groups {
		for _, r := range g.Races {
			explain(r.addBriefRows(races), r.Lost)
		}
		for _, f := range g.Figures {
			if f.Note = ""; f.Brief || f.missed() {
				f.addRow(figures)
				explain(f.missed(), f.Lost)
			}
		}
	}
	text := fmt.Sprintf("\n## %s\n%v%v", s.Name, races, figures)
	if len(reasons) > 0 {
		text += "\n- " + strings.Join(reasons, "\n- ") + "\n"
	}
	return text
}

func (r raceResult) addBriefRows(t *table) (lost bool) {
	ours, wanted := r.Times[0], r.Brief || r.Headline
	main, ok := r.rival()
	if !ok && len(r.Times) > 1 {
		main = r.Times[1]
	} else if !ok && wanted {
		t.add(r.Name, duration(ours.Nanos), "", "", "")
	}
	aim, _ := r.fastest(func(t timing) bool { return r.Headline && t.Target > 0 && t.Name != main.Name })
	if main.Target > 0 && main.Nanos >= ours.Nanos {
		aim = timing{}
	}
	name, ourTime := r.Name, duration(ours.Nanos)
	for _, other := range r.Times[1:] {
		ratio, target, missed := other.against(ours)
		beaten := other == main && other.Role == Peer && ratio < level && (missed || target == "")
		if shown := missed || beaten || other == aim || wanted && (other == main || other.Within > 0); !shown {
			continue
		}
		cell := number(ratio) + "×"
		if other.Role != Peer {
			cell += " its time"
		} else if beaten {
			cell = "**" + cell + "**"
		}
		t.add(name, ourTime, other.label(), cell, target)
		name, ourTime, lost = "", "", lost || missed || beaten
	}
	return lost
}
