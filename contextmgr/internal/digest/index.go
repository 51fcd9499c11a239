package digest

// A source is a text that the view does not show in full.
type source struct {
	*Text
	step     int
	from, to int32 // its lines
	keyOnly  bool  // too old to be read
	file     *file // that its call was about, if any

	chars, quoted int  // chosen so far
	thin          bool // not worth opening
}

type line struct {
	fragment
	words      *words // nil for a line too short to be distinct
	terms      span
	source     int32
	rank       float32
	tokens     int32 // counted when first needed
	ledger     bool  // stands for its step's ledger entry
	key        bool  // is its step's key line
	chosenWhen int
}

// A span is a range of draft.mentions.
type span struct{ from, to int32 }

// words is what all copies of one line have in common.
type words struct {
	inView, scanned bool
	terms           span
	copies          int32
	written         int32 // how many calls' arguments have it
	writtenAge      int   // of the newest of those
	// The ages of the newest text that has it, and of the newest edit that replaced it.
	liveAge, replacedAge int
	chosenWhen           int
}

// A name is a path, an id or a symbol.
type name struct {
	text         string
	first        int   // its place among the names, as they were read
	source       int32 // the newest that mentions it
	lastUse      int32 // the source of the last use counted
	uses, useAge int   // how many calls' arguments have it, and the age of the newest
	inView       bool
	said         bool // by the agent or the user
	identity     bool // it names an item of a JSON list
	rank         float64

	coveredWhen, listedWhen int
}

// A file is something that calls name in a path argument.
type file struct {
	age, editAge int // of its newest mention, and of the newest call that sent it text
	calls, edits int
}

// An index holds a value for each key, allocated in blocks, since a compaction
// makes tens of thousands.
type index[V any] struct {
	byKey map[string]*V
	block []V
}

func newIndex[V any](size int) index[V] { return index[V]{byKey: make(map[string]*V, size)} }

// at returns the value for key, which is zero if it is new.
func (x *index[V]) at(key string) (v *V, isNew bool) {
	if v = x.byKey[key]; v != nil {
		return v, false
	}
	if len(x.block) == 0 {
		x.block = make([]V, 128)
	}
	v, x.block = &x.block[0], x.block[1:]
	x.byKey[key] = v
	return v, true
}

// A term is a word that the agent or the user wrote.
type term struct {
	heat     float64 // how often and how lately
	lines    int     // that mention it
	lastText *Text   // that warmed it
}

// terms turns away most other words before they cost a map lookup.
type terms struct {
	index[term]
	filter [1 << 14]bool
}

func (t *terms) slot(word string) *bool {
	n := len(word)
	return &t.filter[(n*9973+int(word[0])*521+int(word[n/2])*31+int(word[n-1]))%len(t.filter)]
}

func (t *terms) add(word string) *term {
	*t.slot(word) = true
	v, _ := t.at(word)
	return v
}

func (t *terms) find(word string) *term {
	if !*t.slot(word) {
		return nil
	}
	return t.byKey[word]
}
