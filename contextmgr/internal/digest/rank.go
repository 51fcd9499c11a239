package digest

import (
	"cmp"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
)

func tune(name string, v float64) float64 {
	if f, err := strconv.ParseFloat(os.Getenv(name), 64); err == nil {
		return f
	}
	return v
}

func vec(name string, v ...float64) []float64 {
	if s := strings.Fields(os.Getenv(name)); len(s) > 0 {
		v = nil
		for _, x := range s {
			f, _ := strconv.ParseFloat(x, 64)
			v = append(v, f)
		}
	}
	return append(v, make([]float64, 40)...)
}

var Probe func(kind, text string, x []float64)

var heatAge = tune("HEATAGE", 4)

func heatOf(step *Step, t *Text) float64 {
	return 1 / (1 + float64(step.Age)/heatAge) / math.Sqrt(1+float64(len(t.Full))/400)
}

func b(v bool) float64 {
	if v {
		return 1
	}
	return 0
}

func lg(n int) float64 { return math.Log1p(float64(n)) }

func dot(w, x []float64) (s float64) {
	for i, v := range x {
		s += w[i] * v
	}
	return s
}

var lw = vec("LW", -4, 1, -0.5, 0, 0.5, -3, -0.7, 0, 0, 0, -0.3, 0.3, 1, 1, 0, -2, 0, 0, 0)
var nw = vec("NW", -4, -0.7, 0.5, 0, 1, 0, 0.5, 1, 0, 0, 1)

func (d *draft) rank() {
	heat := make([]float64, len(d.lines))
	for i := range d.lines {
		l := &d.lines[i]
		for _, t := range d.mentions[l.terms[0]:l.terms[1]] {
			heat[i] += t.heat / math.Sqrt(float64(t.lines))
		}
		heat[i] = math.Log1p(4 * heat[i])
	}
	for _, s := range d.sources {
		step := &d.Steps[s.step]
		var fileNear, editNear, fileHeat float64
		if s.file != nil {
			fileNear = 1 / (1 + float64(s.file.age)/4)
			if s.file.editAge >= 0 {
				editNear = 1 / (1 + float64(s.file.editAge)/8)
			}
			if t := d.terms[s.file.base]; t != nil {
				fileHeat = math.Log1p(t.heat)
			}
		}
		for i := s.from; i < s.to; i++ {
			l := &d.lines[i]
			if l.duplicate {
				continue
			}
			var near, wide float64
			for j := max(i-2, s.from); j < min(i+3, s.to); j++ {
				near += heat[j] / 5
			}
			for j := max(i-10, s.from); j < min(i+11, s.to); j++ {
				wide += heat[j] / 21
			}
			w := strings.TrimSpace(l.text)
			x := []float64{1, b(s.Arguments), b(step.Kind == Agent), b(step.Kind == User), b(s.file != nil), b(s.Superseded),
				lg(step.Age), fileNear, editNear, fileHeat, lg(int(s.to - s.from)), heat[i], near, wide, lg(int(l.repeats)), b(l.replaced),
				lg(len(w)), b(l.number > 0), b(l.identity), b(step.InView), b(step.Failed), b(i-s.from < 15), b(len(w) < 24)}
			if Probe != nil {
				Probe("L", l.text, x)
			}
			x[22], x[16] = 0, 4
			l.rank = float32(dot(lw, x) - lineCostPower*math.Log(float64(len(w)+24)/64))
			d.order = append(d.order, i)
		}
	}
	slices.SortFunc(d.order, func(a, b int32) int { return cmp.Or(cmp.Compare(d.lines[b].rank, d.lines[a].rank), cmp.Compare(a, b)) })
	for _, n := range d.unseen {
		var h, lo float64 = 0, math.Inf(1)
		scan(n.text, func(w string) {
			var th float64
			if t := d.terms[w]; t != nil {
				th = t.heat
			}
			h, lo = max(h, th), min(lo, th)
		}, nil)
		if math.IsInf(lo, 1) {
			lo = 0
		}
		s := d.sources[n.source]
		var useNear, fileNear float64
		if n.uses > 0 {
			useNear = 1 / (1 + float64(n.useAge)/8)
		}
		if s.file != nil {
			fileNear = 1 / (1 + float64(s.file.age)/4)
		}
		k := kindOf(n.text)
		x := []float64{1, lg(n.age), lg(n.texts), lg(n.mentions), lg(n.uses), useNear, b(n.said), b(n.identity), b(k == pathName), b(k == idName),
			math.Log1p(4 * lo), math.Log1p(4 * h), fileNear, b(s.file != nil), b(s.Superseded), lg(len(n.text)), lg(int(s.to - s.from)), b(d.files[n.text] != nil), b(strings.Contains(n.text, ".") && k == symbolName)}
		if Probe != nil {
			Probe("N", n.text, x)
		}
		n.rank = float32(dot(nw, x) - math.Log(float64(len(n.text)+6)/64))
	}
	slices.SortStableFunc(d.unseen, func(a, b *name) int { return cmp.Compare(b.rank, a.rank) })
}

var lineCostPower = tune("LCP", 0.5)
