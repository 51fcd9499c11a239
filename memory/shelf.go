package memory

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/winnow/winnow/chat"
	"github.com/winnow/winnow/memory/internal/index"
	"github.com/winnow/winnow/memory/internal/rules"
	"github.com/winnow/winnow/memory/internal/terms"
	"github.com/winnow/winnow/memory/internal/vector"
)

// A shelf is one user's entries and their indexes. It knows nothing of the
// store or of locks: a [journal] keeps it in step, and guards it.
type shelf struct {
	config   *Config
	analyzer *terms.Analyzer

	// entries has the latest entry for each ID. Tombstones stay, so that what
	// was forgotten is not learned again from a history that still holds it.
	entries map[string]*entry
	stored  int64 // the sum of their sizes
	// changes are what put has done since the last commit.
	changes []change

	turns    *index.Turns
	indexes  map[Layer]*index.Index // of the other layers
	concepts *index.Index

	claims   map[string]string // the current fact that makes each claim
	slots    map[string]string // the current fact for each thing that has one value
	styles   groups            // the current facts about style, under ""
	outdated groups            // the superseded facts that each turn stated
	runs     groups            // by session
	members  groups            // runs, by pattern
	patterns groups            // under ""

	vectors    map[Layer]*vector.Table
	unembedded map[string]bool
}

type change struct{ old, new *entry }

func newShelf(config *Config, analyzer *terms.Analyzer) *shelf {
	s := &shelf{
		config: config, analyzer: analyzer, entries: map[string]*entry{},
		turns: index.NewTurns(analyzer), indexes: map[Layer]*index.Index{}, concepts: index.New(),
		claims: map[string]string{}, slots: map[string]string{},
		styles: groups{}, outdated: groups{}, runs: groups{}, members: groups{}, patterns: groups{},
		vectors: map[Layer]*vector.Table{Turns: {}}, unembedded: map[string]bool{},
	}
	for _, layer := range []Layer{Facts, Episodes, Procedures, Patterns} {
		s.indexes[layer], s.vectors[layer] = index.New(), &vector.Table{}
	}
	return s
}

// get returns an empty entry, like a tombstone, for an ID that is not known.
func (s *shelf) get(id string) *entry {
	if e := s.entries[id]; e != nil {
		return e
	}
	return &entry{}
}

// known reports whether id was ever stored, even if it has been forgotten since.
func (s *shelf) known(id string) bool { return s.entries[id] != nil }

// freshID returns an unused ID for something with the given text. It is not
// random, so that hits which tie come in the same order in every run.
func (s *shelf) freshID(kind, text string) string {
	return newID(kind, text, strconv.Itoa(len(s.entries))) // the number only grows
}

// put changes the shelf at once. The journal then commits the change or undoes it.
func (s *shelf) put(e *entry) {
	e.Version = formatVersion
	s.changes = append(s.changes, change{s.set(e.ID, e), e})
}

// remove puts a tombstone in place of an entry and its vector.
func (s *shelf) remove(id string) {
	s.put(&entry{ID: id})
	s.removeVector(id)
}

func (s *shelf) removeVector(id string) {
	if s.get(vectorPrefix+id).Embedding != nil {
		s.put(&entry{ID: vectorPrefix + id})
	}
}

func (s *shelf) undo() {
	for _, c := range slices.Backward(s.changes) {
		s.set(c.new.ID, c.old)
	}
	s.changes = nil
}

// set makes e, which may be nil, the entry for id, and returns the one before.
func (s *shelf) set(id string, e *entry) (old *entry) {
	if old = s.entries[id]; old != nil {
		s.stored -= int64(old.size)
		s.file(old, false)
		delete(s.entries, id)
	}
	if e != nil {
		s.entries[id] = e
		s.stored += int64(e.size)
		s.file(e, true)
	}
	if s.config.Embedder != nil {
		s.fileVectors(id)
	}
	return old
}

// file adds e to the indexes, or takes it out. One function does both, so that they cannot disagree.
func (s *shelf) file(e *entry, add bool) {
	switch {
	case e.Turn != nil:
		t := index.Turn{ID: e.ID, Session: e.Turn.Session, Speaker: e.Turn.Sender.Name, Text: e.Turn.Text, FromUser: e.Turn.human(), Time: e.Turn.Time, Order: e.Turn.Order}
		if e.Turn.Sender.Kind == chat.SenderAgent {
			t.Speaker = "" // a name such as "billing" is more use as a word of the query
		}
		if add {
			s.turns.Add(t)
		} else {
			s.turns.Remove(t)
		}
	case e.Fact != nil:
		s.fileFact(e.ID, e.Fact, add)
	case e.Episode != nil:
		s.fileText(s.indexes[Episodes], e.ID, e.subject(), add)
	case e.Pattern != nil:
		s.fileText(s.indexes[e.layer()], e.ID, e.subject(), add)
		s.patterns.file("", e.ID, add)
	case e.Run != nil:
		s.runs.file(e.Run.Session, e.ID, add)
		s.members.file(e.Run.Pattern, e.ID, add)
	}
}

func (s *shelf) fileFact(id string, f *fact, add bool) {
	if f.SupersededBy != "" {
		for _, turn := range f.Turns {
			s.outdated.file(turn, id, add)
		}
		return
	}
	concepts := strings.Join(f.Concepts, " ")
	s.fileText(s.indexes[Facts], id, strings.Join([]string{f.Text, f.Speaker, f.Key, rules.Hints(f.Relation), concepts}, " "), add)
	s.fileText(s.concepts, id, concepts, add)
	fileUnder(s.claims, s.claim(f), id, add)
	for _, slot := range f.slots() {
		fileUnder(s.slots, slot, id, add)
	}
	if f.isStyle() {
		s.styles.file("", id, add)
	}
}

func (s *shelf) fileText(x *index.Index, id, text string, add bool) {
	if add {
		x.Add(id, s.analyzer.Set(text))
	} else {
		x.Remove(id, s.analyzer.Set(text))
	}
}

func fileUnder(ids map[string]string, key, id string, add bool) {
	if add {
		ids[key] = id
	} else if ids[key] == id {
		delete(ids, key)
	}
}

// where returns the entries that pass a test, in the order of their IDs.
func (s *shelf) where(test func(*entry) bool) []*entry {
	var found []*entry
	for _, e := range s.entries {
		if test(e) {
			found = append(found, e)
		}
	}
	slices.SortFunc(found, func(a, b *entry) int { return strings.Compare(a.ID, b.ID) })
	return found
}

// footprint estimates the bytes of memory that the shelf takes.
func (s *shelf) footprint() int64 {
	const empty, perEntry, perByte = 4096, 300, 2 // fitted to the heap that the benchmarks report
	return empty + perEntry*int64(len(s.entries)) + perByte*s.stored
}

// groups holds sets of IDs by name.
type groups map[string]map[string]bool

func (g groups) file(name, id string, add bool) {
	if !add {
		if delete(g[name], id); len(g[name]) == 0 {
			delete(g, name)
		}
		return
	}
	if g[name] == nil {
		g[name] = map[string]bool{}
	}
	g[name][id] = true
}

func (g groups) ids(name string) []string { return slices.Sorted(maps.Keys(g[name])) }
