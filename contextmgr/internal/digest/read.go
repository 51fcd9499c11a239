package digest

import (
	"math"
	"path"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

const (
	// recentAge is the age, in rounds, within which a file counts as taken up again.
	recentAge = 60
	// minDistinctBytes is the length below which a line, such as "}" or "else:",
	// may be quoted any number of times.
	minDistinctBytes = 12
)

// lookBack returns how many bytes of old text have their lines compete, which
// bounds the time that a compaction takes. A small digest is quick to write, and
// so has time to read more. Up to far, reading goes on for what the agent and the
// user wrote, and for files that were taken up again. Anything older has only its key line.
func (d *draft) lookBack() (near, far int) {
	const least, most, bytesPerToken = 176 << 10, 448 << 10, 12
	near = max(most-bytesPerToken*d.MaxTokens, least)
	return near, near * 5 / 2
}

// read indexes the history, newest first.
func (d *draft) read() {
	size := d.findSources()
	const bytesPerLine, bytesPerName = 32, 64 // for sizing only
	d.lines = make([]line, 0, size/bytesPerLine)
	d.seen, d.names, d.terms.index = newIndex[words](size/bytesPerLine), newIndex[name](size/bytesPerName), newIndex[term](0)
	unread, _ := d.lookBack()
	for i := range slices.Backward(d.Steps) {
		step := &d.Steps[i]
		for j := range step.Texts {
			t := &step.Texts[j]
			if t.Shown != "" {
				split(t.Shown, func(f fragment) { d.markInView(f, step, t) })
			}
			if authored(step, t) && unread > 0 {
				unread -= len(t.Full)
				d.warm(step, t)
			}
		}
	}
	for i := range d.sources {
		d.readSource(int32(i))
	}
}

// findSources lists the texts to read, and returns how many bytes they hold.
func (d *draft) findSources() (size int) {
	d.entries, d.files = make([]entry, len(d.Steps)), map[string]*file{}
	near, far := d.lookBack()
	for i := range slices.Backward(d.Steps) {
		step := &d.Steps[i]
		if size >= far && step.KeyLine == "" {
			continue
		}
		file := d.fileOf(i)
		for j := range slices.Backward(step.Texts) {
			t := &step.Texts[j]
			lasting := authored(step, t) || file != nil && file.age < min(step.Age, recentAge)
			switch s := (source{Text: t, step: i, file: file}); {
			case t.Shown == t.Full:
			case size < near || lasting && size < far:
				size += len(t.Full)
				d.sources = append(d.sources, s)
			case step.KeyLine != "" && !t.Arguments:
				s.keyOnly = true
				d.sources = append(d.sources, s)
			}
		}
	}
	return size
}

// authored reports whether the agent or a person wrote t, and not a tool.
func authored(step *Step, t *Text) bool {
	const longestRequest = 8 << 10 // anything longer was pasted
	return t.Arguments || step.Kind == Agent || step.Kind == User && t.Screen == "" && !t.Superseded && len(t.Full) < longestRequest
}

// fileOf returns the file that a call names, and notes the call.
func (d *draft) fileOf(i int) *file {
	step := &d.Steps[i]
	if step.Kind != Call || len(step.Texts) == 0 || !step.Texts[0].Arguments {
		return nil
	}
	var found string
	var sends bool
	for key, value := range gjson.Parse(step.Texts[0].Full).ForEach {
		if strings.Contains(value.Str, "\n") || replacedField(key.Str) {
			sends = true
		} else if found == "" {
			scan(clip(value.Str, maxLineBytes), nil, func(name string) {
				if ext := path.Ext(name); len(ext) > 1 && len(ext) <= 6 && (found == "" || strings.Contains(name, "/")) {
					found = name
				}
			})
		}
	}
	if found == "" {
		return nil
	}
	d.entries[i].path, d.entries[i].edits = found, sends
	base := path.Base(found)
	f := d.files[base]
	if f == nil {
		f = &file{age: step.Age}
		d.files[base] = f
	}
	if f.calls++; sends {
		if f.edits++; f.edits == 1 {
			f.editAge = step.Age
		}
	}
	return f
}

// noteLine counts one more copy of a line.
func (d *draft) noteLine(f fragment, step *Step, t *Text) *words {
	text := strings.TrimSpace(f.text)
	if len(text) < minDistinctBytes {
		return nil
	}
	w, isNew := d.seen.at(text)
	if isNew {
		w.liveAge, w.replacedAge = math.MaxInt, math.MaxInt
	}
	if f.replaced && !step.Failed {
		w.replacedAge = min(w.replacedAge, step.Age)
	} else {
		w.liveAge = min(w.liveAge, step.Age)
	}
	if w.copies++; t.Arguments {
		if w.written++; w.written == 1 {
			w.writtenAge = step.Age
		}
	}
	return w
}

func (d *draft) markInView(f fragment, step *Step, t *Text) {
	if w := d.noteLine(f, step, t); w != nil {
		w.inView = true
	}
	mark := func(text string) {
		if len(text) >= minNameBytes {
			n, _ := d.names.at(text)
			n.inView = true
		}
	}
	scan(f.text, nil, func(text string) {
		if n, isNew := d.names.at(bare(text)); isNew {
			n.inView = true
			within(bare(text), mark)
		}
	})
}

// warm raises the heat of the terms in t, once each. A file that the agent or
// the user speaks of is in use again.
func (d *draft) warm(step *Step, t *Text) {
	weight := heatOf(step, t)
	onTerm := func(word string) {
		if term := d.terms.add(word); term.lastText != t {
			term.lastText, term.heat = t, term.heat+weight
		}
	}
	onName := func(text string) {
		if f := d.files[path.Base(text)]; f != nil && !t.Arguments {
			f.age = min(f.age, step.Age)
		}
	}
	split(t.Full, func(f fragment) { scan(f.text, onTerm, onName) })
}

func (d *draft) readSource(id int32) {
	s := &d.sources[id]
	step := &d.Steps[s.step]
	var key string
	if !s.Arguments {
		key = strings.TrimSpace(clip(step.KeyLine, maxLineBytes/3))
	}
	var l line
	onTerm := func(word string) {
		if t := d.terms.find(word); t != nil {
			t.lines++
			d.mentions = append(d.mentions, t)
		}
	}
	onName := func(text string) { d.noteName(text, id, l.identity) }
	add := func(f fragment) {
		l = line{fragment: f, source: id, words: d.noteLine(f, step, s.Text), ledger: f.fields && s.Arguments || inline(step)}
		if w := l.words; w != nil && (w.scanned || w.inView) && !s.Arguments {
			l.terms = w.terms
		} else {
			l.terms.from = int32(len(d.mentions))
			scan(f.text, onTerm, onName)
			if l.terms.to = int32(len(d.mentions)); w != nil {
				w.scanned, w.terms = true, l.terms
			}
		}
		if key != "" && strings.Contains(f.text, key) {
			l.key, key = true, ""
		}
		d.lines = append(d.lines, l)
	}
	if s.from = int32(len(d.lines)); !s.keyOnly {
		split(s.Full, add)
	}
	if key != "" && !step.InView && s.Media == "" { // it was not read, or was reworded
		add(fragment{text: clip(step.KeyLine, maxLineBytes)})
	}
	s.to = int32(len(d.lines))
}

func (d *draft) noteName(text string, source int32, identity bool) {
	n, isNew := d.names.at(bare(text))
	if isNew {
		*n = name{text: text, first: len(d.unseen), source: source, lastUse: -1}
		d.unseen = append(d.unseen, n)
	}
	s := &d.sources[source]
	switch step := &d.Steps[s.step]; {
	case n.inView:
	case !s.Arguments:
		n.said, n.identity = n.said || authored(step, s.Text), n.identity || identity
	case n.lastUse != source:
		if n.lastUse, n.uses = source, n.uses+1; n.uses == 1 {
			n.useAge = step.Age
		}
	}
}
