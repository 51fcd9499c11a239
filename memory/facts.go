package memory

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/winnow/winnow/chat"
	"github.com/winnow/winnow/memory/internal/rules"
)

const (
	// reinforcement is how much of the way to 1 a repeat takes confidence and importance.
	reinforcement     = 0.25
	initialImportance = 0.5
	// maxFactBytes keeps documents out of the facts, where one would fill every attachment.
	maxFactBytes = 2000
	// maxEvidence bounds the turns that a fact lists, since each repeat rewrites the list.
	maxEvidence = 100
)

var initialConfidence = map[Source]float64{FromUser: 0.8, FromTool: 0.7, FromAgent: 0.75, FromApplication: 1}

// Remember adds a fact, and returns it as it is now stored. If the user has the
// fact already it is strengthened, and any that it contradicts are superseded.
func (m *Memory) Remember(ctx context.Context, f Fact) (Item, error) {
	f = f.given(ctx)
	if err := f.check(); err != nil {
		return Item{}, err
	}
	var item Item
	err := m.update(ctx, func(s *shelf) error {
		item = s.item(s.addFact(s.newFact(rules.Parse(f.Text), f)))
		return nil
	})
	return item, err
}

// Correct supersedes a fact with one that says text, and returns the new fact.
// The old one stays as history; [Memory.Forget] removes it for good.
func (m *Memory) Correct(ctx context.Context, id, text string) (Item, error) {
	f := Fact{Text: text}.given(ctx)
	if err := f.check(); err != nil {
		return Item{}, err
	}
	var item Item
	err := m.update(ctx, func(s *shelf) error {
		old := s.get(id).Fact
		if old == nil {
			return fmt.Errorf("%w: there is no fact %q", ErrNotFound, id)
		}
		f.Key, f.Speaker = old.Key, old.Speaker
		next := s.newFact(rules.Parse(f.Text), f)
		s.supersede(id, id) // first, so that a change of spelling alone is not taken for a repeat
		e := s.addFact(next)
		s.supersede(id, e.ID)
		item = s.item(e)
		return nil
	})
	return item, err
}

// given returns the fields of f that a caller may set.
func (f Fact) given(ctx context.Context) Fact {
	return Fact{
		Text: valid(strings.TrimSpace(f.Text)), Key: f.Key, Speaker: f.Speaker, Concepts: slices.Clone(f.Concepts),
		Source: cmp.Or(f.Source, FromApplication), Confidence: f.Confidence, Importance: f.Importance, Session: chat.ScopeFrom(ctx).Session,
	}
}

func (f Fact) check() error {
	inRange := func(x float64) bool { return x >= 0 && x <= 1 }
	switch {
	case f.Text == "":
		return errors.New("the fact has no text")
	case len(f.Text) > maxFactBytes:
		return fmt.Errorf("the fact has %d bytes, and the limit is %d: state one thing at a time", len(f.Text), maxFactBytes)
	case !inRange(f.Confidence) || !inRange(f.Importance):
		return fmt.Errorf("the fact's confidence is %v and its importance %v, and both must be between 0 and 1", f.Confidence, f.Importance)
	case initialConfidence[f.Source] == 0:
		return fmt.Errorf("the fact has the unknown source %q", f.Source)
	}
	return nil
}

// statedIn gives f the session, speaker and time of the turn that states it.
func (s *shelf) statedIn(turnID string, f Fact) Fact {
	t := s.entries[turnID].Turn
	f.Turns, f.Session, f.Speaker, f.Learned = []string{turnID}, t.Session, t.Sender.Name, t.Time
	return f
}

// newFact joins what the rules read to what else is known, and fills in the defaults.
func (s *shelf) newFact(statement rules.Statement, f Fact) *fact {
	f.Text = strings.Clone(statement.Text) // or it would keep the rest of its turn alive, even a forgotten one
	f.Confidence, f.Importance = cmp.Or(f.Confidence, initialConfidence[f.Source]), cmp.Or(f.Importance, initialImportance)
	if f.Learned.IsZero() {
		f.Learned = now()
	}
	f.Confirmed = f.Learned
	if f.Concepts == nil {
		f.Concepts = rules.Concepts(s.analyzer, f.Text)
	}
	return &fact{Fact: f, Relation: statement.Relation, Object: strings.Clone(statement.Object), Negated: statement.Negated, Exclusive: statement.Exclusive}
}

// claim is the same for two facts that say the same, or the exact opposite.
func (s *shelf) claim(f *fact) string {
	return f.Speaker + "\n" + strings.Join(rules.Gist(s.analyzer, f.Relation+" : "+f.Object), " ")
}

// slots names the things, each with one value at a time, that f gives a value.
func (f *fact) slots() []string {
	var slots []string
	if f.Key != "" {
		slots = append(slots, f.Speaker+"\n"+f.Key)
	}
	if f.Exclusive && !f.Negated {
		slots = append(slots, f.Speaker+"\n"+f.Relation)
	}
	return slots
}

func (f *fact) isStyle() bool {
	return strings.HasPrefix(f.Relation, rules.StylePrefix) || strings.HasPrefix(f.Key, rules.StylePrefix)
}

// addFact stores f, or strengthens the fact that it repeats, and returns the entry that holds it.
func (s *shelf) addFact(f *fact) *entry {
	e := &entry{ID: s.freshID("fact", f.Text), Fact: f}
	rivals := []string{s.claims[s.claim(f)]}
	if old := s.get(rivals[0]); old.Fact != nil && old.Fact.Negated == f.Negated {
		if !f.confirms(old.Fact) {
			return old
		}
		e = &entry{ID: old.ID, Fact: s.strengthened(old.Fact, f)}
	}
	for _, slot := range f.slots() {
		rivals = append(rivals, s.slots[slot])
	}
	rivals = slices.DeleteFunc(rivals, func(id string) bool { return id == "" || id == e.ID })
	for _, id := range rivals {
		// What was said earlier, or is too doubtful to be recalled, is history from the start.
		if rival := s.entries[id].Fact; f.Source != FromApplication && rival.Confirmed.After(f.Confirmed) || e.Fact.Confidence < min(rival.Confidence, s.config.Recall.MinConfidence) {
			e.Fact.SupersededBy, rivals = id, nil
			break
		}
	}
	for _, id := range rivals {
		s.supersede(id, e.ID)
	}
	s.put(e)
	return e
}

// confirms reports whether f is new evidence for old. A second reading of one
// turn is not, and neither is the model's repeating what it has recalled.
func (f *fact) confirms(old *fact) bool {
	if len(f.Turns) == 0 {
		return f.Source != FromAgent
	}
	return !slices.Contains(old.Turns, f.Turns[0]) || f.Key != "" && old.Key == ""
}

// strengthened returns old with the evidence of a repeat.
func (s *shelf) strengthened(old, repeat *fact) *fact {
	f := *old
	f.Turns = union(old.Turns, repeat.Turns)
	f.Concepts, f.Merged, f.Key = union(old.Concepts, repeat.Concepts), union(old.Merged, repeat.Merged), cmp.Or(repeat.Key, old.Key)
	if len(repeat.Turns) > 0 && len(f.Turns) == len(old.Turns) {
		return &f
	}
	if excess := len(f.Turns) - maxEvidence; excess > 0 {
		f.Turns = slices.Concat(f.Turns[:1], f.Turns[1+excess:])
	}
	reinforce := func(x float64) float64 { return x + reinforcement*(1-x) }
	f.Confidence = max(reinforce(old.Confidence), repeat.Confidence)
	f.Importance = max(reinforce(old.Importance*s.decay(repeat.Confirmed.Sub(old.Confirmed))), repeat.Importance)
	if repeat.Learned.Before(f.Learned) {
		f.Learned = repeat.Learned
	}
	if repeat.Confirmed.After(f.Confirmed) {
		f.Confirmed = repeat.Confirmed
	}
	return &f
}

// union returns a followed by what only b has. It changes neither.
func union(a, b []string) []string {
	a = slices.Clip(a)
	for _, x := range b {
		if !slices.Contains(a, x) {
			a = append(a, x)
		}
	}
	return a
}

func (s *shelf) supersede(id, by string) {
	f := *s.entries[id].Fact
	f.SupersededBy = by
	s.put(&entry{ID: id, Fact: &f})
	s.removeVector(id)
}

// importance is the stored one, decayed until now. Deriving it spares rewriting every fact every hour.
func (s *shelf) importance(f *fact) float64 {
	return f.Importance * s.decay(now().Sub(f.Confirmed).Truncate(time.Hour))
}

func (s *shelf) decay(age time.Duration) float64 {
	return math.Exp2(-float64(max(age, 0)) / float64(s.config.Optimize.HalfLife))
}
