package digest

import (
	"path"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

const (
	// lookBack bounds the bytes of old output whose lines compete, and with them
	// the time that a compaction takes. What the agent and the user wrote is
	// read for names up to the same bound again.
	lookBack = 640 << 10
	// minDistinctBytes is the length below which a line, such as "}" or "else:",
	// may be quoted any number of times.
	minDistinctBytes = 12

	inView = -1
)

// A source is a text that the view does not show in full.
type source struct {
	*Text
	step     int
	from, to int32 // its lines
	file     *file // that its call was about, if any

	chars, quoted int // chosen so far
}

type line struct {
	fragment
	source     int32
	terms      [2]int32 // its range in draft.mentions
	repeats    int32    // in older texts
	key        bool     // is its step's key line
	duplicate  bool     // is in view, or in a newer text
	rank       float32
	tokens     int32 // counted when first needed
	chosenWhen int   // the round of choosing that took it
}

// A term is a word that the agent or the user wrote.
type term struct {
	heat  float64 // how often and how lately
	lines int     // that mention it
}

// A name is a path, an id or a symbol.
type name struct {
	text      string
	age       int // of its newest mention
	source    int32
	mentions  int
	texts     int // that mention it
	lastText  int32
	uses      int // in calls' arguments
	useAge    int
	said      bool // by the agent or the user
	identity  bool
	covered   int // the round of choosing in which it was shown, or inView
	rank      float32
	listedFor int
}

// A file is something that calls name in a path argument.
type file struct {
	age, editAge int // of the newest call, and of the newest that sent it text; -1 if none did
	calls        int
	base         string
}

// read indexes the history, newest first.
func (d *draft) read() {
	d.entries = make([]entry, len(d.Steps))
	d.seen, d.terms, d.names, d.files = map[string]int32{}, map[string]*term{}, map[string]*name{}, map[string]*file{}
	written := 0
	for i := range slices.Backward(d.Steps) {
		step := &d.Steps[i]
		for j := range step.Texts {
			t := &step.Texts[j]
			if t.Shown != "" {
				split(t.Shown, d.markInView)
			}
			if authored(step, t) && written < lookBack {
				written += len(t.Full)
				d.warm(step, t)
			}
		}
	}
	read := 0
	for i := range slices.Backward(d.Steps) {
		step := &d.Steps[i]
		file := d.fileOf(step)
		for j := range slices.Backward(step.Texts) {
			t := &step.Texts[j]
			if t.Shown == t.Full || read >= lookBack && (!authored(step, t) || read >= 2*lookBack) {
				continue
			}
			read += len(t.Full)
			d.readSource(source{Text: t, step: i, file: file})
		}
	}
}

// authored reports whether the agent or a person wrote t, and not a tool.
func authored(step *Step, t *Text) bool {
	const longestRequest = 8 << 10 // anything longer was pasted
	return t.Arguments || step.Kind == Agent || step.Kind == User && t.Screen == "" && !t.Superseded && len(t.Full) < longestRequest
}

func (d *draft) markInView(f fragment) {
	d.seen[strings.TrimSpace(f.text)] = inView
	scan(f.text, nil, func(text string) {
		mark := func(text string) {
			if len(text) >= minNameBytes && d.names[text] == nil {
				d.names[text] = &nameInView
			}
		}
		if text = bare(text); d.names[text] == nil {
			mark(text)
			within(text, mark)
		}
	})
}

// nameInView stands for every name that the view shows. Nothing writes to it.
var nameInView = name{covered: inView}

// warm raises the heat of the terms in t, once each.
func (d *draft) warm(step *Step, t *Text) {
	weight := heatOf(step, t)
	once := map[*term]bool{}
	split(t.Full, func(f fragment) {
		scan(f.text, func(word string) {
			tm := d.terms[word]
			if tm == nil {
				tm = new(term)
				d.terms[word] = tm
			}
			if !once[tm] {
				once[tm], tm.heat = true, tm.heat+weight
			}
		}, nil)
	})
}

// fileOf returns the file that a call names, and notes the call.
func (d *draft) fileOf(step *Step) *file {
	if step.Kind != Call || len(step.Texts) == 0 || !step.Texts[0].Arguments {
		return nil
	}
	var found string
	var sends bool
	for _, value := range gjson.Parse(step.Texts[0].Full).ForEach {
		switch text := value.Str; {
		case strings.Contains(text, "\n"):
			sends = true
		case found == "" && len(text) <= maxNameBytes && path.Ext(text) != "" && !strings.Contains(text, " "):
			found = text
		}
	}
	if found == "" {
		return nil
	}
	f := d.files[found]
	if f == nil {
		base := path.Base(found)
		f = &file{age: step.Age, editAge: -1, base: strings.TrimSuffix(base, path.Ext(base))}
		d.files[found] = f
	}
	if f.calls++; sends && f.editAge < 0 {
		f.editAge = step.Age
	}
	return f
}

func (d *draft) readSource(s source) {
	step, id := &d.Steps[s.step], int32(len(d.sources))
	key := strings.TrimSpace(clip(step.KeyLine, maxLineBytes/3))
	s.from = int32(len(d.lines))
	var current fragment
	onTerm := func(word string) {
		if t := d.terms[word]; t != nil {
			t.lines++
			d.mentions = append(d.mentions, t)
		}
	}
	onName := func(text string) { d.noteName(text, step, s.Text, id, current.identity) }
	split(s.Full, func(f fragment) {
		l := line{fragment: f, source: id}
		l.terms[0] = int32(len(d.mentions))
		words := strings.TrimSpace(f.text)
		if len(words) >= minDistinctBytes {
			var first int32
			if first, l.duplicate = d.seen[words]; !l.duplicate {
				d.seen[words] = int32(len(d.lines))
			} else if first != inView {
				d.lines[first].repeats++
			}
		}
		if current = f; !l.duplicate {
			scan(f.text, onTerm, onName)
		} else if s.Arguments {
			scan(f.text, nil, onName)
		}
		if key != "" && !s.Arguments && strings.Contains(f.text, key) {
			l.key, key = true, ""
		}
		l.terms[1] = int32(len(d.mentions))
		d.lines = append(d.lines, l)
	})
	if key != "" && !s.Arguments && !step.InView && s.Media == "" { // it was reworded, or lies in JSON
		d.lines = append(d.lines, line{fragment: fragment{text: clip(step.KeyLine, maxLineBytes)}, source: id, key: true})
	}
	s.to = int32(len(d.lines))
	d.sources = append(d.sources, s)
}

func (d *draft) noteName(text string, step *Step, t *Text, source int32, identity bool) {
	n := d.names[bare(text)]
	if n == &nameInView {
		return
	}
	if n == nil {
		n = &name{text: text, age: step.Age, source: source, lastText: -1}
		d.names[bare(text)], d.unseen = n, append(d.unseen, n)
	}
	n.mentions++
	n.identity = n.identity || identity
	if n.lastText == source {
		return
	}
	n.texts, n.lastText = n.texts+1, source
	if !t.Arguments {
		n.said = n.said || authored(step, t)
	} else if n.uses++; n.uses == 1 {
		n.useAge = step.Age
	}
}
