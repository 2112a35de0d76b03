package page

import (
	"os"
	"slices"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/bitmap/internal/sorted"
)

// TestMain runs every test with the assembly, if there is any, and again in plain Go.
func TestMain(m *testing.M) {
	code := m.Run()
	if code == 0 && hasAVX2 {
		hasAVX2 = false
		code = m.Run()
	}
	os.Exit(code)
}

func hasOffset(offsets []uint16, off uint16) bool {
	p := offsetsPage(0, offsets)
	return p.Contains(off)
}

func (p *Page) wellFormed() bool {
	n := int(p.Count)
	switch {
	case p.form == asBits:
		return n >= minDense && n == p.bits.count() && p.data == nil
	case p.bits != nil || len(p.data) > maxData || cap(p.data) > 2*len(p.data)+2*MaxLoose:
		return false
	case p.form == asOffsets:
		return n == len(p.data) && sorted.Ascending(p.data)
	}
	count, inOrder := scanRuns(p.data, 1)
	return inOrder && count == n
}

func requireMembers(t *testing.T, p *Page, want []uint64) {
	t.Helper()
	require.True(t, p.wellFormed(), "%d members in form %d", p.Count, p.form)
	require.True(t, slices.Equal(narrowed(want), p.List(make([]uint16, len(want)+2*Slack), 0)))
}

// A page grows and shrinks by single edits, through each of its forms.
func TestAddAndRemove(t *testing.T) {
	r := newRand(1)
	for _, ids := range samples(r, 0)[3:] {
		p, order := New(ids[:1]), r.Perm(len(ids))
		for _, i := range order {
			if p.Add(uint16(ids[i])) != (i > 0) || p.Add(uint16(ids[i])) {
				t.Fatalf("adding %d", ids[i])
			}
		}
		requireMembers(t, &p, ids)
		for _, i := range order {
			if off := uint16(ids[i]); i >= MinCount && (!p.Remove(off) || p.Remove(off)) || p.Count%256 == 0 && !p.wellFormed() {
				t.Fatalf("removing %d", off)
			}
		}
		requireMembers(t, &p, ids[:MinCount])
	}
}

func TestUpdateOnEveryPairOfForms(t *testing.T) {
	s, sets := NewScratch(), samples(newRand(2), 0)[1:]
	var pages []Page
	for _, ids := range sets {
		p := s.Of(ids)
		s.Optimize(&p)
		pages = append(pages, p.Clone())
	}
	for i := range sets {
		for j := range sets {
			for k, op := range []sorted.Op{sorted.Or, sorted.And, sorted.Xor, sorted.AndNot} {
				p := pages[i].Clone()
				s.Update(&p, &pages[j], op)
				requireMembers(t, &p, modelOp(sets[i], sets[j], setOps[k].keep))
			}
		}
	}
}

// The thresholds between forms, and the manual, count on this size.
func TestPageSize(t *testing.T) { require.LessOrEqual(t, unsafe.Sizeof(Page{}), uintptr(48)) }
