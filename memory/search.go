package memory

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/winnow/winnow/memory/internal/index"
)

// A Query asks for the best items of one layer.
type Query struct {
	Text string
	// Layer defaults to [Turns].
	Layer Layer
	// Limit defaults to 10.
	Limit int
}

// A Hit is an item that matches a query.
type Hit struct {
	Item
	// Score orders the hits of one layer for one query.
	Score float64 `json:"score"`
	// Confidence runs from 0 to 1. It is how much of the query the item matches,
	// times a fact's own confidence or a procedure's success rate.
	Confidence float64 `json:"confidence"`
}

// Search returns the items that match best, the best first, however weak the
// match. [Memory.Recall] returns only what is relevant, from all layers.
func (m *Memory) Search(ctx context.Context, q Query) ([]Hit, error) {
	q.Layer, q.Limit = cmp.Or(q.Layer, Turns), cmp.Or(q.Limit, 10)
	if err := q.Layer.check(); err != nil {
		return nil, err
	}
	if q.Limit < 0 {
		return nil, fmt.Errorf("the limit is %d, and must be positive, or 0 for the default", q.Limit)
	}
	asked := m.ask(ctx, q.Text)
	var hits []Hit
	err := m.view(ctx, func(s *shelf) { hits = s.search(q.Layer, asked, index.Filter{Limit: min(q.Limit, len(s.entries))}) })
	return hits, err
}

// List returns all of a layer, the oldest first.
func (m *Memory) List(ctx context.Context, layer Layer) ([]Item, error) {
	if err := layer.check(); err != nil {
		return nil, err
	}
	var items []Item
	err := m.view(ctx, func(s *shelf) {
		entries := s.where(func(e *entry) bool { return e.layer() == layer })
		slices.SortFunc(entries, func(a, b *entry) int { return cmp.Compare(a.seq, b.seq) })
		for _, e := range entries {
			items = append(items, s.item(e))
		}
	})
	slices.SortStableFunc(items, func(a, b Item) int { return a.Time.Compare(b.Time) })
	return items, err
}

func (l Layer) check() error {
	if !slices.Contains([]Layer{Turns, Facts, Episodes, Procedures, Patterns}, l) {
		return fmt.Errorf("unknown layer %q: use turns, facts, episodes, procedures or patterns", l)
	}
	return nil
}

// spareCandidates is how many more than the limit are taken from the index,
// since meaning, links, age and success may yet change their order.
const spareCandidates = 30

// search ranks one layer: by words, then by meaning, then by what is particular to the layer.
func (s *shelf) search(layer Layer, q question, f index.Filter) []Hit {
	limit := f.Limit
	if limit <= 0 {
		return nil
	}
	f.Limit += spareCandidates
	var found []index.Hit
	if layer == Turns {
		found = s.turns.Search(q.text, now(), f)
	} else {
		found = s.indexes[layer].Search(q.terms, f)
	}
	found = s.fuse(layer, q, f, found)
	for i := range found {
		s.weigh(&found[i])
	}
	sortHits(found)
	if layer == Facts {
		found = s.followLinks(found[:min(len(found), limit)], q, f)
	}
	hits := make([]Hit, min(len(found), limit))
	for i := range hits {
		hits[i] = Hit{s.item(s.entries[found[i].ID]), found[i].Score, found[i].Coverage}
	}
	return hits
}

func sortHits(hits []index.Hit) {
	slices.SortFunc(hits, func(a, b index.Hit) int { return cmp.Or(cmp.Compare(b.Score, a.Score), strings.Compare(a.ID, b.ID)) })
}

// The shares of a score that age can take away. They settle near ties, and never bury a clear match.
const (
	recencyShare    = 0.3
	importanceShare = 0.15
)

func (s *shelf) weigh(h *index.Hit) {
	switch e := s.entries[h.ID]; {
	case e.Fact != nil:
		h.Score *= 1 - importanceShare + importanceShare*s.importance(e.Fact)
		h.Coverage *= e.Fact.Confidence
	case e.Episode != nil:
		h.Score *= 1 - recencyShare + recencyShare*s.decay(now().Sub(e.Episode.End))
	case e.Pattern != nil:
		h.Score *= e.Pattern.SuccessRate
		h.Coverage *= e.Pattern.SuccessRate
	}
}

const (
	maxLinks = 2
	// linkWeight is what is left of a score after one link.
	linkWeight = 0.5
	// maxFanOut is the most facts that a concept may have and still link them. A commoner one says nothing.
	maxFanOut = 20
)

// followLinks adds the facts that share a concept with the hits, and those that share one with these.
func (s *shelf) followLinks(hits []index.Hit, q question, f index.Filter) []index.Hit {
	seen := map[string]bool{}
	for _, h := range hits {
		seen[h.ID] = true
	}
	for start, links := 0, 0; links < maxLinks; links++ {
		sources := hits[start:]
		start = len(hits)
		for _, from := range sources {
			for _, id := range s.linked(from.ID, q) {
				if !seen[id] && (f.Keep == nil || f.Keep(id)) {
					seen[id] = true
					hits = append(hits, index.Hit{ID: id, Score: linkWeight * from.Score, Coverage: linkWeight * from.Coverage})
				}
			}
		}
	}
	sortHits(hits)
	return hits
}

// linked passes over the query's own words, whose facts have had their chance.
func (s *shelf) linked(id string, q question) []string {
	var ids []string
	for _, concept := range s.analyzer.Set(strings.Join(s.entries[id].Fact.Concepts, " ")) {
		if s.concepts.Count(concept) <= maxFanOut && !slices.Contains(q.terms, concept) {
			ids = append(ids, s.concepts.Holders(concept)...)
		}
	}
	return ids
}
