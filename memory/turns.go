package memory

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/winnow/winnow/chat"
	"github.com/winnow/winnow/memory/internal/rules"
)

// AddTurns stores turns from elsewhere, all or none, and returns how many were
// new or changed. The built-in rules learn facts from them; an [Extractor] is
// not called. System turns and empty ones are skipped.
//
// A turn replaces the one that an earlier call added with its Session and ID, and
// one without an ID is known by its content, so adding the same turns again
// changes nothing. Session defaults to the one in scope, Time to now, and Role
// to the user's.
func (m *Memory) AddTurns(ctx context.Context, turns ...Turn) (added int, err error) {
	entries, err := turnEntries(turns, chat.ScopeFrom(ctx).Session)
	if err != nil {
		return 0, err
	}
	var replacing bool
	err = m.update(ctx, func(s *shelf) error {
		changed := slices.DeleteFunc(slices.Clone(entries), func(e *entry) bool { return s.get(e.ID).Turn.same(e.Turn.Turn) })
		orders, replaced := map[string]int64{}, map[string]bool{}
		for _, e := range changed {
			if old := s.get(e.ID).Turn; old != nil {
				orders[e.ID], replaced[e.ID] = old.Order, true
			}
		}
		s.forget(replaced) // and with them what was derived from the old words
		for _, e := range changed {
			s.addTurn(e.ID, e.Turn.Turn, cmp.Or(orders[e.ID], s.nextOrder()))
		}
		added, replacing = len(changed), len(replaced) > 0
		return nil
	})
	if err == nil && replacing {
		err = m.erase(ctx)
	}
	if err != nil {
		return 0, err
	}
	return added, nil
}

// turnEntries checks turns, and gives each its ID.
func turnEntries(turns []Turn, session string) ([]*entry, error) {
	var entries []*entry
	counts := map[string]int{}
	for i, t := range turns {
		t.Session, t.Role, t.Text = cmp.Or(t.Session, session), cmp.Or(t.Role, chat.RoleUser), valid(t.Text)
		if !slices.Contains([]chat.Role{chat.RoleUser, chat.RoleAssistant, chat.RoleTool, chat.RoleSystem}, t.Role) {
			return nil, fmt.Errorf("turn %d has the role %q: use user, assistant, tool or system", i+1, t.Role)
		}
		if t.Role == chat.RoleSystem || strings.TrimSpace(t.Text) == "" {
			continue
		}
		name := newID("name", t.Session, t.ID)
		content := newID("content", name, t.Time.UTC().Format(time.RFC3339Nano), string(t.Role), t.Sender.Name, t.Text)
		if t.ID == "" {
			name = content
		} else if counts[content]++; counts[content] > 1 {
			continue // the same turn again
		}
		counts[name]++ // so that a second turn with this name does not replace the first
		entries = append(entries, &entry{ID: newID("turn", name, strconv.Itoa(counts[name])), Turn: &turn{Turn: t}})
	}
	return entries, nil
}

// valid makes text what it will be once it has been stored as JSON, so that every replica holds the same.
func valid(text string) string { return strings.ToValidUTF8(text, "\uFFFD") }

// same reports whether t exists and says what other does. A time that was not given matches any.
func (t *turn) same(other Turn) bool {
	return t != nil && t.Text == other.Text && t.Role == other.Role && t.Sender == other.Sender && (other.Time.IsZero() || t.Time.Equal(other.Time))
}

func (t *Turn) human() bool {
	return t.Role == chat.RoleUser && (t.Sender.Kind == "" || t.Sender.Kind == chat.SenderHuman)
}

func (t *Turn) speaker() string { return cmp.Or(t.Sender.Name, string(t.Role)) }

func (s *shelf) nextOrder() int64 { return int64(len(s.entries)) + 1 }

// addTurn stores a turn, and the facts that the rules find in it.
func (s *shelf) addTurn(id string, t Turn, order int64) {
	if t.Time.IsZero() {
		t.Time = now()
	}
	s.put(&entry{ID: id, Turn: &turn{t, order}})
	if !t.human() {
		return
	}
	for _, statement := range rules.Extract(t.Text) {
		s.addFact(s.newFact(statement, s.statedIn(id, Fact{Source: FromUser})))
	}
}

// transcript returns a session's turns in order.
func (s *shelf) transcript(session string) []*entry {
	var turns []*entry
	for _, id := range s.turns.Session(session) {
		turns = append(turns, s.entries[id])
	}
	return turns
}
