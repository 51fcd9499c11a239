package memory

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/winnow/winnow/chat"
	"github.com/winnow/winnow/memory/internal/procedure"
	"github.com/winnow/winnow/memory/internal/rules"
	"github.com/winnow/winnow/memory/internal/terms"
)

// maxListed bounds each list of an episode. The turns have the rest.
const maxListed = 8

// An Ending is what the application knows of how a conversation went.
type Ending struct {
	// Satisfaction runs from 1 to 5, and is 0 if it is not known.
	Satisfaction int
	// Failed says that the last run of tool calls did not achieve its goal,
	// whatever its tools said. That weakens its procedure.
	Failed bool
}

// Finish ends the conversation in scope, and returns its episode. If
// [Config.Model] is set, its summary replaces the built-in one later. A
// conversation may go on, and be finished again.
func (m *Memory) Finish(ctx context.Context, ending Ending) (Item, error) {
	session := chat.ScopeFrom(ctx).Session
	if ending.Satisfaction < 0 || ending.Satisfaction > 5 {
		return Item{}, fmt.Errorf("the satisfaction is %d, and must be from 1 to 5, or 0 if it is not known", ending.Satisfaction)
	}
	var item Item
	err := m.update(ctx, func(s *shelf) error {
		if session == "" {
			return errors.New("no session is in scope: name the one to finish with chat.WithScope")
		}
		if runs := s.runsOf(s.runs[session]); ending.Failed && len(runs) > 0 {
			last := runs[len(runs)-1]
			failed := *last.Run
			failed.Failed = true
			s.putRun(last.ID, &failed)
		}
		p := s.deriveEpisode(session)
		if p == nil {
			return fmt.Errorf("%w: session %q has no turns", ErrNotFound, session)
		}
		p.Satisfaction = cmp.Or(ending.Satisfaction, p.Satisfaction)
		e := &entry{ID: episodeID(session), Episode: p}
		s.put(e)
		item = s.item(e)
		return nil
	})
	if err == nil {
		m.summariseLater(ctx)
	}
	return item, err
}

// deriveEpisode makes a session's episode from its turns and runs. It returns nil if there are no turns.
func (s *shelf) deriveEpisode(session string) *episode {
	turns := s.transcript(session)
	if len(turns) == 0 {
		return nil
	}
	p := &episode{Episode: Episode{Session: session, Start: turns[0].Turn.Time, End: turns[len(turns)-1].Turn.Time, Events: s.keyEvents(turns)}}
	p.Satisfaction = s.get(ratingID(session)).Rating
	if old := s.get(episodeID(session)).Episode; old != nil {
		p.Satisfaction = cmp.Or(old.Satisfaction, p.Satisfaction)
	}
	for _, e := range s.runsOf(s.runs[session]) {
		p.addRun(e.Run)
	}
	p.Outcomes, p.Lessons = p.Outcomes[max(len(p.Outcomes)-maxListed, 0):], p.Lessons[max(len(p.Lessons)-maxListed, 0):]
	const openingEvents = 2
	p.Summary = strings.Join(p.Events[:min(len(p.Events), openingEvents)], " ")
	if last := turns[len(turns)-1].Turn; !last.human() {
		p.Summary = strings.TrimSpace(p.Summary + " Last reply: " + terms.Line(last.Text, lineBytes))
	} else if p.Summary == "" {
		p.Summary = terms.Line(last.Text, lineBytes)
	}
	return p
}

// keyEvents quotes the turns in which people said the most, in their order.
func (s *shelf) keyEvents(turns []*entry) []string {
	var lines []string
	weight := map[string]int{}
	for _, e := range turns {
		if line := terms.Line(e.Turn.Text, lineBytes); e.Turn.human() && weight[line] == 0 && !rules.SmallTalk(line) {
			lines, weight[line] = append(lines, line), 1+len(s.analyzer.Set(line))
		}
	}
	heaviest := slices.Clone(lines)
	slices.SortStableFunc(heaviest, func(a, b string) int { return weight[b] - weight[a] })
	heaviest = heaviest[:min(len(heaviest), maxListed)]
	return slices.DeleteFunc(lines, func(line string) bool { return !slices.Contains(heaviest, line) })
}

func (p *episode) addRun(r *run) {
	p.Tools = union(union(p.Tools, r.Tools()), slices.Sorted(maps.Keys(r.Calls)))
	verdict := "Done"
	if r.Failed {
		verdict = "Failed"
	}
	line := verdict + ": " + terms.Line(r.Goal, lineBytes/2)
	if r.Outcome != "" {
		line += " (" + r.Outcome + ")"
	}
	p.Outcomes = union(p.Outcomes, []string{line})
	for _, l := range r.Lessons {
		if lesson := (Lesson{l.Tool, terms.Line(l.Error, lineBytes), describeFix(l)}); !slices.Contains(p.Lessons, lesson) {
			p.Lessons = append(p.Lessons, lesson)
		}
	}
}

func describeFix(l procedure.Lesson) string {
	again := l.Tool + " again"
	if len(l.Changed) > 0 {
		again += " with another " + strings.Join(l.Changed, " and ")
	}
	return strings.Join(append(slices.Clone(l.Via), again), ", then ")
}

func (p *episode) describe() string {
	const shownLessons = 2
	sentences := []string{p.Summary}
	for _, l := range p.Lessons[max(len(p.Lessons)-shownLessons, 0):] {
		sentences = append(sentences, fmt.Sprintf(`Lesson: %s failed with "%s"; the fix was %s.`, l.Tool, l.Error, l.Fix))
	}
	return strings.Join(sentences, " ")
}
