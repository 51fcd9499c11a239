package memory

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/winnow/winnow/memory/internal/terms"
)

// Forget removes items for good, all or none: from the store, from the indexes
// of every replica, and from stored attachments. It returns how many items went.
// An id is an [Item.ID], or a [Turn.ID] that only one turn has.
//
// A turn takes with it what was derived from it. A fact takes its earlier
// versions, the turns that stated it, and the replies that repeated it.
func (m *Memory) Forget(ctx context.Context, ids ...string) (int, error) {
	return m.forget(ctx, func(s *shelf) (map[string]bool, error) {
		doomed := map[string]bool{}
		for _, id := range ids {
			id, err := s.resolve(id)
			if err != nil {
				return nil, err
			}
			doomed[id] = true
		}
		return doomed, nil
	})
}

// ForgetSession is like [Memory.Forget] for all that came from one conversation.
func (m *Memory) ForgetSession(ctx context.Context, session string) (int, error) {
	if session == "" {
		return 0, errors.New("the session to forget is empty")
	}
	return m.forget(ctx, func(s *shelf) (map[string]bool, error) {
		return idsOf(s.where(func(e *entry) bool {
			return e.Turn != nil && e.Turn.Session == session || e.Run != nil && e.Run.Session == session ||
				e.Fact != nil && e.Fact.Session == session && len(e.Fact.Turns) == 0 || e.Rating != 0 && e.ID == ratingID(session)
		})), nil
	})
}

// ForgetText is like [Memory.Forget] for everything that contains text, in any case.
func (m *Memory) ForgetText(ctx context.Context, text string) (int, error) {
	if text = fold(text); text == "" {
		return 0, errors.New("the text to forget is empty")
	}
	return m.forget(ctx, func(s *shelf) (map[string]bool, error) {
		// Patterns and built-in summaries only quote runs and turns, and are made anew from those that are left.
		return idsOf(s.where(func(e *entry) bool {
			return e.Pattern == nil && (e.Episode == nil || e.Episode.Written) && slices.ContainsFunc(e.content(), func(field string) bool { return strings.Contains(fold(field), text) })
		})), nil
	})
}

// ForgetAll removes all of the user's memory, even if it can no longer be read.
// From then on the hook learns only from the newest exchange of a history that it does not know.
func (m *Memory) ForgetAll(ctx context.Context) error {
	return m.locked(ctx, func(j *journal) error {
		if err := j.space.Clear(ctx); err != nil {
			return fmt.Errorf("clearing the user's memory: %w", err)
		}
		j.reset()
		return j.update(ctx, func(s *shelf) error {
			s.remove(clearedID)
			return nil
		})
	})
}

func (m *Memory) forget(ctx context.Context, choose func(*shelf) (map[string]bool, error)) (removed int, err error) {
	err = m.update(ctx, func(s *shelf) error {
		doomed, err := choose(s)
		if err != nil {
			return err
		}
		s.addOrigins(doomed)
		s.forget(doomed)
		removed = 0
		for _, c := range s.changes {
			if c.old.layer() != "" && c.new.layer() == "" {
				removed++
			}
		}
		return nil
	})
	if err != nil {
		return 0, err
	}
	m.summariseLater(ctx)
	return removed, m.erase(ctx)
}

// resolve turns an application's id into memory's own. What is already
// forgotten still resolves, so that a call which failed midway can be repeated.
func (s *shelf) resolve(id string) (string, error) {
	if s.known(id) && id != embedderID && id != clearedID {
		return id, nil
	}
	named := s.where(func(e *entry) bool { return e.Turn != nil && e.Turn.ID == id && id != "" })
	if len(named) == 0 {
		return "", fmt.Errorf("%w: %q", ErrNotFound, id)
	}
	if len(named) > 1 {
		return "", fmt.Errorf("%d turns have the id %q: give memory's own id, such as %s for the one in session %q", len(named), id, named[0].ID, named[0].Turn.Session)
	}
	return named[0].ID, nil
}

// addOrigins dooms whatever else says what the doomed facts and patterns say.
func (s *shelf) addOrigins(doomed map[string]bool) {
	earlier, shownIn := groups{}, groups{}
	for _, e := range s.entries {
		if e.Fact != nil && e.Fact.SupersededBy != "" {
			earlier.file(e.Fact.SupersededBy, e.ID, true)
		} else if e.Attachment != nil {
			for _, source := range e.Attachment.Sources {
				shownIn.file(source, e.Attachment.Session, true)
			}
		}
	}
	for queue := slices.Collect(maps.Keys(doomed)); len(queue) > 0; queue = queue[1:] {
		id := queue[0]
		origins := slices.Concat(s.members.ids(id), earlier.ids(id))
		if f := s.get(id).Fact; f != nil {
			origins = slices.Concat(origins, f.Turns, f.Merged, s.echoes(f, shownIn.ids(id)))
		}
		for _, origin := range origins {
			if !doomed[origin] {
				doomed[origin], queue = true, append(queue, origin)
			}
		}
	}
}

// echoes returns the replies that mention f's object, in the sessions where it
// was shown or stated. If f was stated too often to list, any turn that does counts.
func (s *shelf) echoes(f *fact, sessions []string) []string {
	unlisted := len(f.Turns) >= maxEvidence
	if unlisted {
		sessions = s.turns.Sessions()
	}
	for _, id := range f.Turns {
		if t := s.get(id).Turn; t != nil {
			sessions = union(sessions, []string{t.Session})
		}
	}
	var ids []string
	for _, session := range sessions {
		for _, e := range s.transcript(session) {
			if (unlisted || !e.Turn.human()) && terms.Mentions(e.Turn.Text, f.Object) {
				ids = append(ids, e.ID)
			}
		}
	}
	return ids
}

// forget removes the doomed entries and what was derived from them.
func (s *shelf) forget(doomed map[string]bool) {
	if len(doomed) == 0 {
		return
	}
	// A fact that only shares its turn with a forgotten one has done nothing to be forgotten.
	spared := map[string]bool{}
	for id := range doomed {
		if f := s.get(id).Fact; f != nil {
			for _, turn := range f.Turns {
				spared[turn] = true
			}
		}
	}
	isDoomed := func(id string) bool { return doomed[id] }
	maps.Copy(doomed, idsOf(s.where(func(e *entry) bool {
		return e.Run != nil && slices.ContainsFunc(e.Run.Turns, isDoomed) ||
			e.Fact != nil && slices.ContainsFunc(e.Fact.Turns, func(id string) bool { return doomed[id] && (!spared[id] || e.Fact.Source == FromTool) })
	})))

	stale := maps.Clone(doomed) // all that attachments must no longer quote
	patterns, sessions := map[string]bool{}, map[string]bool{}
	for _, id := range slices.Sorted(maps.Keys(doomed)) {
		switch e := s.get(id); {
		case e.Turn != nil:
			sessions[e.Turn.Session] = true
		case e.Run != nil:
			sessions[e.Run.Session], patterns[e.Run.Pattern] = true, true
		case e.Fact != nil:
			for _, merged := range e.Fact.Merged {
				stale[merged] = true
			}
		}
		s.remove(id)
	}
	for id := range patterns {
		stale[id] = true
		s.removeVector(id)
		s.derivePattern(id)
	}
	for session := range sessions {
		stale[episodeID(session)] = true
		s.reviseEpisode(session)
	}
	for _, e := range s.where(func(e *entry) bool {
		return e.Attachment != nil && slices.ContainsFunc(e.Attachment.Sources, func(id string) bool { return stale[id] })
	}) {
		s.remove(e.ID)
	}
}

// reviseEpisode makes a session's episode, if it has one, anew from what is left.
func (s *shelf) reviseEpisode(session string) {
	id := episodeID(session)
	old := s.get(id).Episode
	if old == nil {
		return
	}
	revised := s.deriveEpisode(session)
	if revised != nil && old.Archived {
		revised = revised.archived()
	}
	s.removeVector(id)
	s.put(&entry{ID: id, Episode: revised})
}

// content returns the text that an entry holds, for ForgetText.
func (e *entry) content() []string {
	switch {
	case e.Attachment != nil:
		return []string{e.Attachment.Text}
	case e.Run != nil:
		fields := []string{e.Run.Goal, e.Run.Outcome}
		for _, step := range e.Run.Steps {
			for value := range maps.Values(step.Arguments) {
				fields = append(fields, value, gjson.Parse(value).String())
			}
		}
		for _, l := range e.Run.Lessons {
			fields = append(fields, l.Error)
		}
		return fields
	case e.Fact != nil:
		return append([]string{e.Fact.Text, e.Fact.Speaker, e.Fact.Key}, e.Fact.Concepts...)
	case e.Turn != nil:
		return []string{e.Turn.Text, e.Turn.Sender.Name}
	}
	return []string{e.subject()}
}

// fold evens out case and spacing.
func fold(text string) string { return strings.ToLower(strings.Join(strings.Fields(text), " ")) }

func idsOf(entries []*entry) map[string]bool {
	ids := make(map[string]bool, len(entries))
	for _, e := range entries {
		ids[e.ID] = true
	}
	return ids
}
