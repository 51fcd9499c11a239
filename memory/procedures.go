package memory

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/winnow/winnow/memory/internal/procedure"
	"github.com/winnow/winnow/memory/internal/terms"
)

const (
	// procedureConfidence is where a pattern becomes a procedure.
	procedureConfidence = 0.8
	// mergedRuns is how many of the latest successes shape the steps, so that a procedure follows change.
	mergedRuns = 20
	// rareStep is the share of those runs below which a step was a detour, and is left out.
	rareStep = 0.2
	maxGoals = 5
)

// putRun stores a run under the pattern that it fits, and updates the patterns that it joins and leaves.
func (s *shelf) putRun(id string, r *run) {
	var left string
	if old := s.get(id).Run; old != nil {
		left = old.Pattern
	}
	alone := left != "" && len(s.members[left]) == 1
	r.Pattern = ""
	best := 0.0
	for _, candidate := range s.patterns.ids("") {
		p := s.entries[candidate].Pattern
		// Of patterns that fit alike the better established wins, and a run's own earlier self never does.
		if fit := procedure.Fit(r.Trace, p.Usual); fit >= procedure.MinFit && fit+p.Confidence > best && (!alone || candidate != left) {
			r.Pattern, best = candidate, fit+p.Confidence
		}
	}
	switch {
	case r.Pattern != "" || r.Failed:
	case alone:
		r.Pattern = left
	default:
		r.Pattern = s.freshID("procedure", id)
	}
	s.put(&entry{ID: id, Run: r})
	s.derivePattern(r.Pattern)
	if left != r.Pattern {
		s.derivePattern(left)
	}
}

// runsOf returns the runs with the given IDs, the oldest first.
func (s *shelf) runsOf(ids map[string]bool) []*entry {
	runs := make([]*entry, 0, len(ids))
	for id := range ids {
		runs = append(runs, s.entries[id])
	}
	slices.SortFunc(runs, func(a, b *entry) int { return cmp.Or(a.Run.Time.Compare(b.Run.Time), strings.Compare(a.ID, b.ID)) })
	return runs
}

// derivePattern makes a pattern anew from its runs, or removes it if none of them worked.
func (s *shelf) derivePattern(id string) {
	if id == "" {
		return
	}
	var p pattern
	var successes []procedure.Trace
	var total, timed time.Duration
	for _, e := range slices.Backward(s.runsOf(s.members[id])) {
		r := e.Run
		if p.Uses++; p.Uses == 1 {
			p.LastUsed = r.Time
		}
		if r.Duration > 0 {
			total, timed = total+r.Duration, timed+1
		}
		if r.Failed {
			continue
		}
		successes = append(successes, r.Trace)
		if len(p.Goals) < maxGoals && r.Goal != "" {
			p.Goals = union(p.Goals, []string{r.Goal})
		}
	}
	if len(successes) == 0 {
		s.remove(id)
		return
	}
	p.SuccessRate, p.MeanTime = float64(len(successes))/float64(p.Uses), total/max(timed, 1)
	p.Confidence = 1 - math.Exp2(-float64(len(successes))) // each success halves the doubt
	p.setSteps(successes[:min(len(successes), mergedRuns)])
	s.put(&entry{ID: id, Pattern: &p})
}

func (p *pattern) setSteps(successes []procedure.Trace) {
	for _, merged := range procedure.Merge(successes) {
		if float64(merged.Runs) < rareStep*float64(len(successes)) {
			continue
		}
		step := Step{Tool: merged.Tool, Optional: merged.Runs < len(successes)}
		for _, name := range slices.Sorted(maps.Keys(merged.Arguments)) {
			if value := merged.Arguments[name]; value == "" || merged.Runs == 1 && len(successes) > 1 {
				step.Parameters = append(step.Parameters, name)
			} else if step.Constants == nil {
				step.Constants = map[string]string{name: value}
			} else {
				step.Constants[name] = value
			}
		}
		p.Steps, p.Prerequisites = append(p.Steps, step), union(p.Prerequisites, merged.FromUser)
		if 2*merged.Runs >= len(successes) {
			p.Usual = append(p.Usual, step.Tool)
		}
	}
}

func (p *pattern) describe() string {
	var text strings.Builder
	if len(p.Goals) > 0 {
		fmt.Fprintf(&text, "For requests like \"%s\": ", terms.Line(p.Goals[0], lineBytes/2))
	}
	for i, step := range p.Steps {
		if i > 0 {
			text.WriteString(", then ")
		}
		text.WriteString(step.describe())
	}
	if len(p.Prerequisites) > 0 {
		text.WriteString(". Needs from the user: " + strings.Join(p.Prerequisites, ", "))
	}
	fmt.Fprintf(&text, ". Worked in %.0f of %d runs.", p.SuccessRate*float64(p.Uses), p.Uses)
	return text.String()
}

func (s Step) describe() string {
	if s.Optional {
		return "if needed " + s.Tool
	}
	arguments := slices.Clone(s.Parameters)
	for _, name := range slices.Sorted(maps.Keys(s.Constants)) {
		arguments = append(arguments, name+"="+s.Constants[name])
	}
	return s.Tool + "(" + strings.Join(arguments, ", ") + ")"
}

// Preferences is what a user favours.
type Preferences struct {
	// Style holds the standing requests about answers, such as "Keep your answers short".
	// They are facts, which the hook attaches to the first message of a conversation.
	Style []string `json:"style,omitempty"`
	// Tools are those that have worked for the user, by the number of successful runs, the most first.
	Tools []string `json:"tools,omitempty"`
}

// Preferences returns what the user favours.
func (m *Memory) Preferences(ctx context.Context) (Preferences, error) {
	var p Preferences
	err := m.view(ctx, func(s *shelf) {
		for _, hit := range s.styleHits() {
			p.Style = append(p.Style, hit.Text)
		}
		runs := map[string]int{}
		for _, e := range s.where(func(e *entry) bool { return e.Run != nil && !e.Run.Failed }) {
			for _, tool := range union(nil, e.Run.Tools()) {
				runs[tool]++
			}
		}
		p.Tools = slices.SortedFunc(maps.Keys(runs), func(a, b string) int { return cmp.Or(runs[b]-runs[a], strings.Compare(a, b)) })
	})
	return p, err
}
