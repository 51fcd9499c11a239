package memory

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/winnow/winnow/chat"
)

// An Interaction is a conversation, or its latest part, to learn from.
type Interaction struct {
	// Messages may repeat what was learned before, which is then passed over.
	Messages []chat.Message
	// Time is when the new messages were said. The default is now.
	Time time.Time
	// Duration is how long the last run of tool calls took, if that is known.
	Duration time.Duration
	// Failed says that the last run did not achieve its goal, whatever its tools said.
	Failed bool
}

// Learn stores the new turns of an interaction in the session in scope, and
// learns facts and tool patterns from them. It returns the items that it added
// or changed. What an [Extractor] finds comes later.
//
// The hook does this after every response, so Learn is for use without the hook.
func (m *Memory) Learn(ctx context.Context, in Interaction) ([]Item, error) {
	return m.learn(ctx, intake{Interaction: in})
}

// An intake is an interaction, and how to take it.
type intake struct {
	Interaction
	// live says that the hook came upon the history, and the application did not hand it over.
	live bool
	// working says that the last run is not over.
	working bool
}

func (m *Memory) learn(ctx context.Context, in intake) (learned []Item, err error) {
	if in.Time.IsZero() {
		in.Time = now()
	}
	c := conversation{chat.ScopeFrom(ctx).Session, in.Messages}
	err = m.update(ctx, func(s *shelf) error {
		from, session := s.resume(c, in.live)
		for i := from; i < len(c.messages); i++ {
			text, message := c.said(i), &c.messages[i]
			if text == "" {
				continue
			}
			if id := c.turnID(i); !s.known(id) {
				s.addTurn(id, Turn{ID: message.ID, Session: session, Time: in.Time, Role: message.Role, Sender: message.Sender, Text: valid(text)}, s.nextOrder())
			}
		}
		s.learnRuns(c, from, session, in)
		learned = s.changedItems()
		return nil
	})
	if err != nil {
		return nil, err
	}
	m.extractLater(ctx, learned)
	return learned, nil
}

// resume finds where learning left off: at the newest turn that is known, but
// no later than the last thing that a person said. It also returns the
// conversation's session, which without one in scope is that turn's, or new.
func (s *shelf) resume(c conversation, live bool) (from int, session string) {
	latest := max(c.lastHuman(len(c.messages)), 0)
	opening := ""
	for i := min(latest, len(c.messages)-1); i >= 0; i-- {
		if c.said(i) == "" {
			continue
		}
		if opening = c.turnID(i); s.known(opening) {
			if t := s.entries[opening].Turn; t != nil {
				return i, cmp.Or(c.session, t.Session)
			}
			return i, cmp.Or(c.session, newID("session", opening))
		}
	}
	if live && s.known(clearedID) {
		from = latest // the rest may be just what the user asked to have forgotten
	}
	return from, cmp.Or(c.session, newID("session", opening))
}

// changedItems returns the items that were put since the last commit.
func (s *shelf) changedItems() []Item {
	var items []Item
	for _, c := range s.changes {
		if c.new.layer() != "" && s.entries[c.new.ID] == c.new {
			items = append(items, s.item(c.new))
		}
	}
	return slices.Clip(items)
}
