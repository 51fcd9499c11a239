package memory

import (
	"maps"
	"slices"
	"strings"

	"github.com/winnow/winnow/chat"
	"github.com/winnow/winnow/internal/outcome"
	"github.com/winnow/winnow/memory/internal/procedure"
	"github.com/winnow/winnow/memory/internal/terms"
	"github.com/winnow/winnow/snapshot"
)

const (
	// goalTurns is how many of the turns before a run's first call make its goal.
	// A request is often followed by answers such as "My id is 7".
	goalTurns = 4
	// lineBytes is the most that is quoted from one turn or result.
	lineBytes = 200
)

// learnRuns records the runs that reach past message from.
func (s *shelf) learnRuns(c conversation, from int, session string, in intake) {
	var ends []int
	for end := len(c.messages); end > from; end = c.runStart(end) {
		if ends = append(ends, end); in.working && c.lastHuman(end) <= from {
			break // the usual case, which must not cost a walk through the history
		}
	}
	for i, end := range slices.Backward(ends) {
		switch {
		case i > 0:
			s.learnRun(c, end, session, Interaction{Time: in.Time})
		case !in.working:
			s.learnRun(c, end, session, in.Interaction)
		}
	}
}

// learnRun records the run that ends before message end, or brings its record up to date.
func (s *shelf) learnRun(c conversation, end int, session string, in Interaction) {
	start := c.runStart(end)
	work := c.work(start, end)
	if len(work) == 0 {
		return
	}
	first := start + work[0].CallAt
	id := c.runID(first, work[0].Call)
	old := s.get(id).Run
	if s.known(id) && (old == nil || old.calls() >= len(work) && (old.Failed || !in.Failed)) {
		return
	}
	var said []string
	for i := c.lastHuman(end); i >= start; i = c.lastHuman(i) {
		said = append(said, c.said(i))
	}
	state := snapshot.Derive(c.messages[start:end])
	r := &run{Trace: procedure.Follow(work, strings.Join(said, "\n")), Session: session, Time: in.Time, Duration: in.Duration}
	r.Failed, r.Outcome = r.Failed || in.Failed, runOutcome(state, work[len(work)-1])
	s.setGoal(r, c, start, first)
	if r.Duration == 0 && len(r.Turns) > 0 {
		r.Duration = max(in.Time.Sub(s.entries[r.Turns[0]].Turn.Time), 0)
	}
	s.putRun(id, r)
	if !r.Failed && len(r.Turns) > 0 {
		s.addFileFacts(r, state.Files, work)
		s.addActionFacts(r, state.Completed, work)
	}
}

func (r *run) calls() (n int) {
	for count := range maps.Values(r.Calls) {
		n += count
	}
	return n
}

// setGoal quotes the turns that led to the first call, unless they were forgotten.
func (s *shelf) setGoal(r *run, c conversation, start, first int) {
	var lines []string
	for i := c.lastHuman(first); i >= start && len(lines) < goalTurns; i = c.lastHuman(i) {
		if e := s.get(c.turnID(i)); e.Turn != nil {
			r.Turns, lines = slices.Insert(r.Turns, 0, e.ID), slices.Insert(lines, 0, terms.Line(e.Turn.Text, lineBytes))
		}
	}
	r.Goal = strings.Join(lines, " ")
}

// runOutcome says how a run ended, by its results and not by what the agent claims.
func runOutcome(state snapshot.Snapshot, last chat.Exchange) string {
	if line, failed := outcome.ResultFailure(last.Result); failed {
		return terms.Line(last.Call.Name+" failed: "+line, lineBytes)
	}
	if n := len(state.Completed); n > 0 {
		return terms.Line(state.Completed[n-1].Tool+": "+state.Completed[n-1].Result, lineBytes)
	}
	return ""
}
