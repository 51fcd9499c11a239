package contextmgr

import (
	"slices"
	"strings"

	"github.com/winnow/winnow/chat"
	"github.com/winnow/winnow/compress"
	"github.com/winnow/winnow/contextmgr/internal/memo"
	"github.com/winnow/winnow/scoring"
	"github.com/winnow/winnow/tokens"
)

// A cut says how much further than its entry form a compaction shrinks a
// message. Checkpoints store cuts. The zero cut gives the entry form.
type cut struct {
	Tokens   int  `json:"tokens,omitempty"`   // the most that each piece may hold
	Media    int  `json:"media,omitempty"`    // this many media parts give way to a note
	Chars    bool `json:"chars,omitempty"`    // Config.Limits bounds its texts
	Signed   bool `json:"signed,omitempty"`   // signed reasoning goes
	Unsign   bool `json:"unsign,omitempty"`   // other signatures go too
	Injected bool `json:"injected,omitempty"` // injected parts go, unless pinned
	Middle   bool `json:"middle,omitempty"`   // the texts between the first and the last go
	Bare     bool `json:"bare,omitempty"`     // unsigned reasoning and opaque parts go
}

func (k cut) removes(p chat.Part) bool {
	switch {
	case p.Pinned:
		return false
	case p.Injected:
		return k.Injected
	case signedReasoning(p):
		return k.Signed
	}
	return k.Bare && (p.Kind == chat.KindReasoning || p.Kind == chat.KindOpaque)
}

// A form is a message as a view shows it. It is held as changes, so that ids,
// cache markers and native fields always come from the current request, and so
// that remembering a form does not keep the history alive.
type form struct {
	cut     cut
	edits   []edit
	changed bool
	tokens  int
	reason  string // why it differs from the message

	// Only an entry form has the rest.
	screen bool
	scores []scoring.Score // one for each result, or one for the message
}

// An edit is what became of one piece.
type edit struct {
	piece   int
	text    string // if replace is set; otherwise the outline of a screen that stays as it is
	replace bool
	guard   bool
	images  []image
	screen  *compress.Screen
}

// An image is attached by an edit. One that was base64 in the piece's text is
// held as its place there, so that a form stays small enough to remember.
type image struct {
	chat.Media
	from, to int
}

func imageIn(text string, media chat.Media) image {
	media.Type = strings.Clone(media.Type)
	from := strings.Index(text, media.Data)
	if from < 0 || media.Data == "" { // it was escaped, or comes from elsewhere
		media.Data = strings.Clone(media.Data)
		return image{Media: media}
	}
	return image{chat.Media{Type: media.Type}, from, from + len(media.Data)}
}

func (f *form) edit(piece int) (edit, bool) {
	i, ok := slices.BinarySearchFunc(f.edits, piece, func(e edit, n int) int { return e.piece - n })
	if !ok {
		return edit{}, false
	}
	return f.edits[i], true
}

// form returns message i under cut k.
func (c *call) form(i int, k cut) *form {
	if k == (cut{}) && c.entries != nil && c.entries[i] != nil {
		return c.entries[i]
	}
	key := c.formKey(i, k)
	f, ok := c.m.forms.Get(key)
	if ok {
		return f
	}
	f = c.shape(i, k)
	if f.tokens = c.items[i].tokens; f.changed {
		f.tokens = tokens.Message(c.m.cfg.Counter, c.render(i, f))
	}
	if k == (cut{}) {
		f.scores = c.score(i, f.screen)
	}
	c.m.forms.Put(key, f, f.bytes())
	return f
}

// entry returns the entry form of message i, which a compaction asks for many times.
func (c *call) entry(i int) *form {
	if c.entries == nil {
		c.entries = make([]*form, len(c.messages))
	}
	if c.entries[i] == nil {
		c.entries[i] = c.form(i, cut{})
	}
	return c.entries[i]
}

func (c *call) formKey(i int, k cut) memo.Key {
	it := &c.items[i]
	h := c.m.hasher().number(it.key.Hash).number(uint64(k.Tokens)).number(uint64(k.Media)).
		flags(k.Chars, k.Signed, k.Unsign, k.Injected, k.Middle, k.Bare, it.pinned, c.recall, c.textResults())
	for j := range c.messages[i].Parts {
		if p := &c.messages[i].Parts[j]; p.Kind == chat.KindResult {
			tool := c.callOf(i, p.Result).Name
			if h = h.text(tool); tool == recallName { // the answer depends on all that came before
				h = h.number(it.prefix)
			}
		}
	}
	return memo.Key{Owner: it.key.Owner, Hash: h.sum}
}

func (f *form) bytes() int {
	const fixed, perEdit, perScore = 160, 160, 320
	n := fixed + len(f.scores)*perScore
	for _, e := range f.edits {
		n += perEdit + len(e.text)
		for _, image := range e.images {
			n += len(image.Data)
		}
	}
	return n
}

// score rates each result of message i, or else the message.
func (c *call) score(i int, screen bool) []scoring.Score {
	rate := func(m chat.Message) scoring.Score {
		score := scoring.Rate(scoring.Item{}, nil)
		c.m.events.Try(c.ctx, "scoring", func() error {
			score = scoring.Rate(scoring.Item{Message: m, Screen: screen}, c.m.cfg.Rules)
			return nil
		})
		for j := range score.Reasons {
			score.Reasons[j].Line = strings.Clone(score.Reasons[j].Line)
		}
		return score
	}
	m := c.messages[i]
	if m.Role != chat.RoleTool {
		return []scoring.Score{rate(m)}
	}
	scores := make([]scoring.Score, len(m.Parts))
	for j, part := range m.Parts {
		result := *part.Result
		result.Name, part.Result = c.callOf(i, part.Result).Name, &result
		m.Parts = []chat.Part{part}
		scores[j] = rate(m)
	}
	return scores
}

// text returns what f shows of p, before any guard.
func (f *form) text(p piece) string {
	if e, _ := f.edit(p.n); e.replace {
		return e.text
	}
	return p.content()
}
