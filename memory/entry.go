package memory

import (
	"crypto/sha256"
	"encoding/base32"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/winnow/winnow/memory/internal/procedure"
	"github.com/winnow/winnow/memory/internal/vector"
)

// The stored format. A user's memory is one log, whose entries are JSON. An
// entry replaces the earlier one with its ID, which is erased later. Fields may
// be added to it; anything else needs a new version, and code to read the old.
const (
	formatVersion = 1
	spaceKind     = "memory"
)

// An entry holds at most one of its optional fields, and with none is the
// tombstone of what had its ID. It is not changed once it is on a shelf.
type entry struct {
	Version int    `json:"v"`
	ID      string `json:"id"`

	Turn       *turn       `json:"turn,omitempty"`
	Fact       *fact       `json:"fact,omitempty"`
	Episode    *episode    `json:"episode,omitempty"`
	Pattern    *pattern    `json:"pattern,omitempty"`
	Run        *run        `json:"run,omitempty"`
	Attachment *attachment `json:"attachment,omitempty"`
	Embedding  *embedding  `json:"embedding,omitempty"`
	// Rating is the satisfaction that an extractor found in a session.
	Rating int `json:"rating,omitempty"`

	seq  int64 // its place in the log, or 0 while it is not committed
	size int   // its stored bytes
}

// The IDs of which a user has only one.
const (
	// embedderID holds the vector by which the current embedder is recognised.
	embedderID = "embedder"
	// clearedID is the tombstone that ForgetAll leaves.
	clearedID = "cleared"
)

type turn struct {
	Turn
	// Order sorts the turns that have the same time.
	Order int64 `json:"order"`
}

// A fact keeps how the rules read it, so that later rules cannot change what it contradicts.
type fact struct {
	Fact
	Relation  string `json:"relation,omitempty"`
	Object    string `json:"object"`
	Negated   bool   `json:"negated,omitempty"`
	Exclusive bool   `json:"exclusive,omitempty"`
	// Merged are the IDs of its former near-duplicates, which attachments may still cite.
	Merged []string `json:"merged,omitempty"`
}

type episode struct {
	Episode
	// Written says that a model wrote the summary.
	Written bool `json:"written,omitempty"`
}

// A pattern is derived from its runs.
type pattern struct {
	Procedure
	// Usual are the tools of the steps that most runs took, which new runs are held against.
	Usual []string `json:"usual"`
}

// A run is the tool calls made for one request.
type run struct {
	procedure.Trace
	Session string `json:"session"`
	// Goal is the request, in the words of Turns.
	Goal     string        `json:"goal,omitempty"`
	Turns    []string      `json:"turns,omitempty"`
	Outcome  string        `json:"outcome,omitempty"`
	Time     time.Time     `json:"time"`
	Duration time.Duration `json:"duration,omitempty"`
	// Pattern is empty for a failed run that fits none.
	Pattern string `json:"pattern,omitempty"`
}

// An attachment is what the hook chose for one message.
type attachment struct {
	Text    string    `json:"text,omitempty"`
	Session string    `json:"session,omitempty"`
	Time    time.Time `json:"time"`
	// Sources are the IDs of what Text quotes.
	Sources []string `json:"sources,omitempty"`
}

type embedding struct {
	// Of is a hash of the embedder and the text, so that a vector outlives neither.
	Of     string        `json:"of"`
	Vector vector.Vector `json:"vector"`
}

func decodeEntry(data []byte) (*entry, error) {
	e := &entry{size: len(data)}
	err := json.Unmarshal(data, e)
	switch {
	case e.Version > formatVersion:
		return nil, fmt.Errorf("it has format %d, and this release reads up to %d: upgrade Winnow", e.Version, formatVersion)
	case err != nil:
		return nil, fmt.Errorf("it is damaged: %w", err)
	case e.Version < 1 || e.ID == "":
		return nil, errors.New("it has no version or no id")
	}
	return e, nil
}

// encodedSize also knows the size of an entry that is not committed yet.
func (e *entry) encodedSize() int {
	if e.size > 0 {
		return e.size
	}
	data, _ := json.Marshal(e) // the commit reports what cannot be encoded
	return len(data)
}

var idEncoding = base32.NewEncoding("abcdefghijklmnopqrstuvwxyz234567").WithPadding(base32.NoPadding)

// newID names something by 80 bits of a hash. IDs are stored and derived again,
// so neither this function nor the fields given to it may ever change.
func newID(kind string, fields ...string) string {
	data := make([]byte, 0, 1024)
	for _, field := range fields {
		data = append(binary.AppendUvarint(data, uint64(len(field))), field...)
	}
	sum := sha256.Sum256(data)
	return kind + "-" + idEncoding.EncodeToString(sum[:10])
}

func episodeID(session string) string { return newID("episode", session) }
func ratingID(session string) string  { return newID("rating", session) }

const vectorPrefix = "vector-"

// layer is empty for an entry that is not an item.
func (e *entry) layer() Layer {
	switch {
	case e == nil:
	case e.Turn != nil:
		return Turns
	case e.Fact != nil:
		return Facts
	case e.Episode != nil:
		return Episodes
	case e.Pattern != nil && e.Pattern.Confidence >= procedureConfidence:
		return Procedures
	case e.Pattern != nil:
		return Patterns
	}
	return ""
}

// searchable reports whether e is an item, and not a superseded one.
func (e *entry) searchable() bool {
	return e.layer() != "" && (e.Fact == nil || e.Fact.SupersededBy == "")
}

// text is an item's memory in words.
func (e *entry) text() string {
	switch e.layer() {
	case Turns:
		return e.Turn.Text
	case Facts:
		return e.Fact.Text
	case Episodes:
		return e.Episode.describe()
	case Procedures, Patterns:
		return e.Pattern.describe()
	}
	return ""
}

// subject is the text that an item is found by.
func (e *entry) subject() string {
	switch e.layer() {
	case Episodes:
		return strings.Join(slices.Concat([]string{e.text()}, e.Episode.Events, e.Episode.Outcomes, e.Episode.Tools), "\n")
	case Procedures, Patterns:
		return strings.Join(slices.Concat(e.Pattern.Goals, e.Pattern.Usual), "\n")
	}
	return e.text()
}

// item copies an entry for the caller.
func (s *shelf) item(e *entry) Item {
	item := Item{ID: e.ID, Layer: e.layer(), Text: e.text()}
	switch item.Layer {
	case Turns:
		t := e.Turn.Turn
		item.Turn, item.Session, item.Time = &t, t.Session, t.Time
	case Facts:
		f := e.Fact.Fact
		f.Concepts, f.Turns, f.Importance = slices.Clone(f.Concepts), slices.Clone(f.Turns), s.importance(e.Fact)
		item.Fact, item.Session, item.Time = &f, f.Session, f.Confirmed
	case Episodes:
		p := e.Episode.Episode
		p.Events, p.Outcomes, p.Tools, p.Lessons = slices.Clone(p.Events), slices.Clone(p.Outcomes), slices.Clone(p.Tools), slices.Clone(p.Lessons)
		item.Episode, item.Session, item.Time = &p, p.Session, p.End
	case Procedures, Patterns:
		p := e.Pattern.Procedure
		p.Goals, p.Steps, p.Prerequisites = slices.Clone(p.Goals), slices.Clone(p.Steps), slices.Clone(p.Prerequisites)
		for i, step := range p.Steps {
			p.Steps[i].Parameters, p.Steps[i].Constants = slices.Clone(step.Parameters), maps.Clone(step.Constants)
		}
		item.Procedure, item.Time = &p, p.LastUsed
	}
	return item
}
