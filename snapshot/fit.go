package snapshot

import (
	"cmp"
	"maps"
	"slices"
	"sort"

	"github.com/winnow/winnow/tokens"
)

// A scale gives the worth of a section's entries: that of the newest, and how
// much less each older one has. The sections interleave, so that a small
// budget buys the newest of each before the oldest of any.
type scale struct{ newest, step float64 }

// What costs most to find out again is worth most. A file can be read again,
// but an action that is forgotten may be done twice.
var (
	errorScale       = scale{90, 20}
	changedScale     = scale{88, 3}
	completedScale   = scale{85, 6}
	variableScale    = scale{75, 4}
	observationScale = scale{70, 10}
	readScale        = scale{55, 4}
	toolScale        = scale{35, 4}
)

const (
	phaseWorth  = 45
	goalWorth   = 100
	pinnedWorth = 150
	taskFloor   = 200 // above everything else
)

// taskWorth puts the active tasks first, then those to come, soonest first,
// and then the closed ones, latest first.
func taskWorth(tasks []Task, i int) float64 {
	position := float64(i) / float64(len(tasks))
	switch {
	case tasks[i].closed():
		return taskFloor + position
	case tasks[i].Status == TaskActive:
		return taskFloor + 5 - position
	}
	return taskFloor + 3 - position
}

// Fit returns as much of s as renders in maxTokens. It drops whole entries,
// the least valuable first: old ones before new, the tools' states early, and
// the pinned variables and the tasks last. A nil counter means
// [tokens.Estimator].
func (s Snapshot) Fit(counter tokens.Counter, maxTokens int) Snapshot {
	if counter == nil {
		counter = tokens.Estimator{}
	}
	var entries []entry
	whole := s.filter(func(e entry) bool { entries = append(entries, e); return true })
	fits := func(s Snapshot) bool { return counter.Count(s.String()) <= maxTokens }
	if fits(whole) {
		return whole
	}
	slices.SortStableFunc(entries, func(a, b entry) int { return cmp.Compare(b.worth, a.worth) })
	only := func(kept []entry) Snapshot {
		ids := make(map[int]bool, len(kept))
		for _, e := range kept {
			ids[e.id] = true
		}
		return s.filter(func(e entry) bool { return ids[e.id] })
	}
	// One entry that is too long even alone must not push out all below it.
	entries = slices.DeleteFunc(entries, func(e entry) bool {
		return len(e.text) > maxTokens && !fits(only([]entry{e}))
	})
	n := sort.Search(len(entries), func(n int) bool { return !fits(only(entries[:n+1])) })
	return only(entries[:n])
}

// An entry is one thing that a snapshot can do without.
type entry struct {
	id    int
	text  string
	worth float64
}

// filter returns a copy of s with the entries that keep accepts.
func (s Snapshot) filter(keep func(entry) bool) Snapshot {
	id := 0
	accept := func(text string, worth float64) bool {
		id++
		return keep(entry{id, text, worth})
	}
	var out Snapshot
	if s.Goal != "" && accept(s.Goal, goalWorth) {
		out.Goal = s.Goal
	}
	if s.Phase != "" && accept(s.Phase, phaseWorth) {
		out.Phase = s.Phase
	}
	for i, task := range s.Tasks {
		if accept(task.Text, taskWorth(s.Tasks, i)) {
			out.Tasks = append(out.Tasks, task)
		}
	}
	out.Completed = newestFirst(s.Completed, func(a Action, age ages) bool {
		if s.listsChange(a) { // it is free while its file is listed, and redundant
			return accept(a.Input, -goalWorth)
		}
		return accept(a.Input+a.Result, age.next(completedScale))
	})
	out.Observations = newestFirst(s.Observations, func(o string, age ages) bool { return accept(o, age.next(observationScale)) })
	out.Errors = newestFirst(s.Errors, func(a Action, age ages) bool { return accept(a.Input+a.Result, age.next(errorScale)) })
	out.Files = newestFirst(s.Files, func(f File, age ages) bool {
		if f.Changed {
			return accept(f.Path, age.next(changedScale))
		}
		return accept(f.Path, age.next(readScale))
	})
	out.Tools = newestFirst(s.Tools, func(t ToolState, age ages) bool {
		if s.repeats(t) {
			return accept(t.Input, -goalWorth-1)
		}
		return accept(t.Input+t.Result, age.next(toolScale))
	})
	out.Variables = s.variables(newestFirst(s.namesByCost(), func(name string, age ages) bool {
		if slices.Contains(s.Pinned, name) {
			return accept(s.Variables[name], pinnedWorth)
		}
		return accept(s.Variables[name], age.next(variableScale))
	}))
	out.Pinned = namesIn(out.Variables, s.Pinned)
	return out
}

// ages counts the entries that have been valued on each scale.
type ages map[scale]float64

func (a ages) next(s scale) float64 {
	a[s]++
	return s.newest - s.step*(a[s]-1)
}

// newestFirst offers entries to keep from last to first, and returns the kept in their order.
func newestFirst[T any](entries []T, keep func(T, ages) bool) []T {
	var kept []T
	age := ages{}
	for _, e := range slices.Backward(entries) {
		if keep(e, age) {
			kept = append(kept, e)
		}
	}
	slices.Reverse(kept)
	return kept
}

// namesByCost orders the variables from longest to shortest, since they have no age.
func (s Snapshot) namesByCost() []string {
	return slices.SortedFunc(maps.Keys(s.Variables), func(a, b string) int {
		return cmp.Or(len(b)+len(s.Variables[b])-len(a)-len(s.Variables[a]), cmp.Compare(a, b))
	})
}

// variables returns the named variables, or nil if there are none.
func (s Snapshot) variables(names []string) map[string]string {
	if len(names) == 0 {
		return nil
	}
	kept := make(map[string]string, len(names))
	for _, name := range names {
		kept[name] = s.Variables[name]
	}
	return kept
}
