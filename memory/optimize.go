package memory

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/winnow/winnow/chat"
	"github.com/winnow/winnow/memory/internal/rules"
	"github.com/winnow/winnow/memory/internal/similar"
)

// Savings is what optimising did.
type Savings struct {
	// Finished counts the idle conversations that got an episode, and Archived the episodes that were archived.
	Finished int `json:"finished"`
	Archived int `json:"archived"`
	// Merged counts the facts that went into a near-duplicate, and Dropped those that were over the cap.
	Merged  int `json:"merged"`
	Dropped int `json:"dropped"`
	// Bytes is how much less is stored for that, not counting new episodes.
	Bytes int64 `json:"bytes"`
}

// Optimize tidies the user's memory as [Config.Optimize] says. It finishes idle
// conversations, archives old episodes, merges near-duplicate facts, and drops
// the facts over the cap whose importance has decayed most. It removes no turn.
func (m *Memory) Optimize(ctx context.Context) (Savings, error) {
	var saved Savings
	var unsummarised bool
	err := m.update(ctx, func(s *shelf) error {
		saved = Savings{Finished: s.finishIdle()}
		finishing := len(s.changes)
		saved.Archived, saved.Merged = s.archive(), s.mergeFacts()
		saved.Dropped = s.capFacts()
		saved.Bytes = bytesSaved(s.changes[finishing:])
		unsummarised = len(s.where(unwritten)) > 0
		return nil
	})
	if err != nil {
		return Savings{}, err
	}
	if unsummarised {
		m.summariseLater(ctx)
	}
	return saved, m.erase(ctx)
}

// OptimizeAll runs [Memory.Optimize] for every user of the store. It goes on
// after one user's error, and returns the sum of the savings with the errors.
func (m *Memory) OptimizeAll(ctx context.Context) (Savings, error) {
	users, err := m.config.Store.Users(ctx)
	errs := []error{err}
	var sum Savings
	for _, user := range users {
		if user == "" {
			continue
		}
		saved, err := m.Optimize(chat.WithScope(ctx, chat.Scope{User: user}))
		if ctx.Err() != nil {
			return sum, ctx.Err()
		}
		if err != nil {
			errs = append(errs, fmt.Errorf("user %q: %w", user, err))
		}
		sum = Savings{sum.Finished + saved.Finished, sum.Archived + saved.Archived, sum.Merged + saved.Merged, sum.Dropped + saved.Dropped, sum.Bytes + saved.Bytes}
	}
	return sum, errors.Join(errs...)
}

// finishIdle gives an episode to each silent session that has none, or has gone on since. One that was forgotten stays so.
func (s *shelf) finishIdle() (finished int) {
	for _, session := range s.turns.Sessions() {
		turns, id := s.turns.Session(session), episodeID(session)
		last, old := s.entries[turns[len(turns)-1]].Turn.Time, s.get(id).Episode
		if session != "" && now().Sub(last) >= s.config.Optimize.IdleAfter && (!s.known(id) || old != nil && last.After(old.End)) {
			s.put(&entry{ID: id, Episode: s.deriveEpisode(session)})
			finished++
		}
	}
	return finished
}

// archive also drops old attachments, which served a prompt cache that is long gone.
func (s *shelf) archive() (archived int) {
	cutoff := now().Add(-s.config.Optimize.ArchiveAfter)
	for _, e := range s.where(func(e *entry) bool { return e.Episode != nil && !e.Episode.Archived && e.Episode.End.Before(cutoff) }) {
		s.put(&entry{ID: e.ID, Episode: e.Episode.archived()})
		archived++
	}
	for _, e := range s.where(func(e *entry) bool { return e.Attachment != nil && e.Attachment.Time.Before(cutoff) }) {
		s.remove(e.ID)
	}
	return archived
}

func (p episode) archived() *episode {
	p.Archived, p.Events = true, nil
	return &p
}

// mergeFacts folds each fact into a near-duplicate that was confirmed later.
func (s *shelf) mergeFacts() (merged int) {
	facts := s.where(func(e *entry) bool { return e.Fact != nil && e.searchable() })
	slices.SortStableFunc(facts, func(a, b *entry) int { return b.Fact.Confirmed.Compare(a.Fact.Confirmed) })
	texts := make([][]string, len(facts))
	for i, e := range facts {
		texts[i] = s.mergeWords(e.Fact)
	}
	for i, j := range similar.Duplicates(texts, s.config.Optimize.Similarity) {
		if i == j {
			continue
		}
		kept := s.strengthened(s.entries[facts[j].ID].Fact, facts[i].Fact)
		kept.Merged = union(kept.Merged, []string{facts[i].ID})
		s.remove(facts[i].ID)
		s.put(&entry{ID: facts[j].ID, Fact: kept})
		merged++
	}
	return merged
}

// mergeWords returns a fact's words, each marked with what two facts must agree
// on to be merged at all: the speaker, the key, negation, and every number.
func (s *shelf) mergeWords(f *fact) []string {
	words := rules.Gist(s.analyzer, f.Text)
	kind := []string{f.Speaker, f.Key, strconv.FormatBool(f.Negated), strconv.Itoa(rules.Negations(f.Text))}
	for _, word := range words {
		if strings.ContainsAny(word, "0123456789") {
			kind = append(kind, word)
		}
	}
	if f.Source == FromTool {
		kind = append(kind, f.Object)
	}
	mark := newID("", kind...)
	for i := range words {
		words[i] += mark
	}
	return words
}

// capFacts drops what is over the cap: history first, then the least important.
func (s *shelf) capFacts() int {
	facts := s.where(func(e *entry) bool { return e.Fact != nil })
	excess := len(facts) - s.config.Optimize.MaxFacts
	if excess <= 0 {
		return 0
	}
	worth := make(map[*entry]float64, len(facts))
	for _, e := range facts {
		if worth[e] = s.importance(e.Fact) * e.Fact.Confidence; e.searchable() {
			worth[e]++
		}
	}
	slices.SortStableFunc(facts, func(a, b *entry) int {
		return cmp.Or(cmp.Compare(worth[a], worth[b]), a.Fact.Confirmed.Compare(b.Fact.Confirmed))
	})
	for _, e := range facts[:excess] {
		s.remove(e.ID)
	}
	return excess
}

func bytesSaved(changes []change) (saved int64) {
	for _, c := range changes {
		saved += int64(c.old.encodedSize() - c.new.encodedSize())
	}
	return max(saved, 0)
}
