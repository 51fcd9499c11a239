package memory

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/winnow/winnow/chat"
	"github.com/winnow/winnow/memory/internal/index"
	"github.com/winnow/winnow/memory/internal/terms"
	"github.com/winnow/winnow/memory/internal/vector"
)

const (
	// probeText goes with every call to the embedder, and must never change. Its
	// vector shows when the embedder has changed, with no name to configure. It
	// means nothing, so an item must be closer to the query than it is.
	probeText = "zq vorth 7 plenk"
	// embeddedBytes is how much of a text is embedded. It is within every model's limit.
	embeddedBytes = 2000
	// maxQueryBytes is how much of a query is read: half from each end of a pasted document.
	maxQueryBytes = 8000
)

// A question is a query, ready for a shelf.
type question struct {
	text  string
	terms []string
	// vector and probe are nil without an embedder that works.
	vector, probe vector.Vector
}

// ask prepares a query. A failure of the embedder is reported, and leaves a search by words.
func (m *Memory) ask(ctx context.Context, text string) question {
	if len(text) > maxQueryBytes {
		text = valid(text[:maxQueryBytes/2] + "\n" + text[len(text)-maxQueryBytes/2:])
	}
	q := question{text: text, terms: m.analyzer.Set(text)}
	if m.config.Embedder == nil || strings.TrimSpace(text) == "" || chat.ScopeFrom(ctx).User == "" {
		return q
	}
	m.events.Try(ctx, "embed query", func() error {
		limited, cancel := context.WithTimeout(ctx, m.config.Semantic.Timeout)
		defer cancel()
		probe, vectors, err := m.embed(limited, []string{text})
		if err == nil {
			q.probe, q.vector = probe, vectors[0]
			m.embedLater(ctx, probe)
		}
		return err
	})
	return q
}

// embed returns the vectors of the probe and of texts.
func (m *Memory) embed(ctx context.Context, texts []string) (probe vector.Vector, vectors []vector.Vector, err error) {
	var input []string
	for _, text := range texts {
		input = append(input, terms.Line(text, embeddedBytes))
	}
	input = append(input, probeText)
	ctx, cancel := context.WithTimeout(ctx, modelTimeout)
	defer cancel()
	output, err := m.config.Embedder(ctx, input)
	if err != nil {
		return nil, nil, err
	}
	if len(output) != len(input) {
		return nil, nil, fmt.Errorf("the embedder returned %d vectors for %d texts", len(output), len(input))
	}
	for _, raw := range output {
		v, err := vector.Unit(raw)
		if err != nil {
			return nil, nil, err
		}
		if len(v) != len(output[0]) {
			return nil, nil, fmt.Errorf("the embedder returned vectors of %d and of %d dimensions", len(output[0]), len(v))
		}
		vectors = append(vectors, v)
	}
	return vectors[len(texts)], vectors[:len(texts)], nil
}

// embedLater embeds the user's items that have no vector. A probe, if given, is
// what the embedder has just returned; if it is not the stored one, that is all of them.
func (m *Memory) embedLater(ctx context.Context, probe vector.Vector) {
	m.later(ctx, "embed", "embed", func(ctx context.Context) error {
		for settled := false; ; settled = true {
			more, err := m.embedBatch(ctx, probe, settled)
			if err != nil || !more {
				return err
			}
			probe = nil
		}
	})
}

// embedBatch embeds some items, and says whether there were any. settled says
// that this job has stored a batch already, so that the embedder is known.
func (m *Memory) embedBatch(ctx context.Context, latest vector.Vector, settled bool) (bool, error) {
	var ids, texts []string
	var changed bool
	err := m.view(ctx, func(s *shelf) {
		changed = latest != nil && s.known(embedderID) && !s.embeddedBy(latest)
		for id := range s.unembedded {
			if ids, texts = append(ids, id), append(texts, s.entries[id].subject()); len(ids) >= m.config.Semantic.Batch-1 {
				break
			}
		}
	})
	if err != nil || len(ids) == 0 && !changed {
		return false, err
	}
	probe, vectors, err := m.embed(ctx, texts)
	if err != nil {
		return false, err
	}
	return true, m.commit(ctx, func(s *shelf) error {
		if !s.embeddedBy(probe) {
			if settled || latest != nil && !latest.Same(probe) {
				return errors.New("the embedder gives different vectors for the same text, or replicas use different embedders")
			}
			s.put(&entry{ID: embedderID, Embedding: &embedding{Of: s.freshID("embedder", fmt.Sprint(probe)), Vector: probe}})
		}
		for i, id := range ids {
			if e := s.get(id); e.searchable() && e.subject() == texts[i] { // or it changed meanwhile
				s.put(&entry{ID: vectorPrefix + id, Embedding: &embedding{Of: s.embeddingOf(e), Vector: vectors[i]}})
			}
		}
		return nil
	})
}

// embeddedBy reports whether the stored vectors come from the embedder that gave probe.
func (s *shelf) embeddedBy(probe vector.Vector) bool {
	stored := s.get(embedderID).Embedding
	return stored != nil && stored.Vector.Same(probe)
}

// embeddingOf is what a current vector of e has in [embedding.Of]. There must be an embedder.
func (s *shelf) embeddingOf(e *entry) string {
	return newID("text", s.entries[embedderID].Embedding.Of, e.subject())
}

// fileVectors brings the tables up to date after a change to the entry for id.
func (s *shelf) fileVectors(id string) {
	if id != embedderID {
		s.fileVector(strings.TrimPrefix(id, vectorPrefix))
		return
	}
	for id := range s.entries {
		s.fileVector(id)
	}
}

func (s *shelf) fileVector(id string) {
	for _, table := range s.vectors {
		table.Delete(id)
	}
	delete(s.unembedded, id)
	e, stored := s.get(id), s.get(vectorPrefix+id).Embedding
	switch {
	case !e.searchable():
	case stored != nil && s.get(embedderID).Embedding != nil && stored.Of == s.embeddingOf(e):
		s.vectors[e.layer()].Put(id, stored.Vector)
	default:
		s.unembedded[id] = true
	}
}

// fuse adds the weight of meaning to hits that were found by words, and adds
// the items that pass the layer's floor by meaning alone.
func (s *shelf) fuse(layer Layer, q question, f index.Filter, hits []index.Hit) []index.Hit {
	if len(hits) > 0 {
		best := hits[0].Score
		for i := range hits {
			hits[i].Score /= best
		}
	}
	if q.vector == nil || !s.embeddedBy(q.probe) {
		return hits
	}
	near, chance := s.scan(layer, q, f)
	gain := func(similarity float64) float64 {
		return s.config.Semantic.Weight * max(similarity-chance, 0) / max(1-chance, 1e-6)
	}
	for _, n := range near {
		if i := slices.IndexFunc(hits, func(h index.Hit) bool { return h.ID == n.ID }); i >= 0 {
			hits[i].Coverage = max(hits[i].Coverage, min(n.Score, 1))
		} else {
			hits = append(hits, index.Hit{ID: n.ID, Coverage: min(n.Score, 1)})
		}
	}
	for i, h := range hits {
		if v := s.vectors[layer].Get(h.ID); v != nil {
			hits[i].Score += gain(q.vector.Dot(v))
		}
	}
	return hits
}

// scan returns the nearest items above the floor, and the similarity that an
// unrelated item reaches by chance. With an embedder that tells nothing apart,
// or only at random, every item stays below that.
func (s *shelf) scan(layer Layer, q question, f index.Filter) (near []index.Hit, chance float64) {
	const (
		sample     = 50   // vectors, from which on their spread means something
		deviations = 2.5  // above the mean, which few unrelated items reach
		margin     = 0.01 // above chance, which rounding does not reach
	)
	table, floor := s.vectors[layer], s.config.Semantic.floor(layer)
	var sum, squares float64
	table.Scan(q.vector, func(id string, similarity float64) {
		sum, squares = sum+similarity, squares+similarity*similarity
		if similarity >= floor {
			near = append(near, index.Hit{ID: id, Score: similarity})
		}
	})
	chance = max(q.vector.Dot(q.probe), 0)
	if n := float64(table.Len()); n >= sample {
		chance = max(chance, sum/n+deviations*math.Sqrt(max(squares/n-sum*sum/n/n, 0)))
	}
	chance += margin
	near = slices.DeleteFunc(near, func(h index.Hit) bool { return h.Score <= chance || f.Keep != nil && !f.Keep(h.ID) })
	sortHits(near)
	return near[:min(len(near), f.Limit)], chance
}
