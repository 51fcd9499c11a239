package digest

import (
	"cmp"
	"path"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

const (
	// maxTitleBytes bounds a screen's title and URL, or a name, in a ledger entry.
	maxTitleBytes = 160
	// maxStartBytes is what an entry shows of a long argument.
	maxStartBytes = 60
	// maxEntryWords bounds the entry of a result with many parts.
	maxEntryWords = 16
	// minHandleBytes is the size below which a text is found by search, if its
	// entry has a handle for something else.
	minHandleBytes = 200
	// minLongPathBytes is the length from which a path is written out only once.
	minLongPathBytes = 32
)

// An entry is a step's line in the ledger.
type entry struct {
	// full names the step's file by its path. short, for when an earlier entry
	// has done so, names it by its last two elements.
	full, short wording
	path        string
	edits       bool // the call sends the file new text
	listedWhen  int
}

type wording struct {
	text   string
	tokens int
}

func (e *entry) wording(introduced bool) wording {
	if introduced {
		return e.short
	}
	return e.full
}

// entryPrice returns what listing a step would add.
func (d *draft) entryPrice(step int) int {
	e := &d.entries[step]
	if e.listedWhen == d.round {
		return 0
	}
	if e.full.text == "" {
		text := describe(&d.Steps[step])
		e.full = wording{text, d.Counter.Count(text)}
		if e.short = e.full; len(e.path) >= minLongPathBytes && strings.Count(e.path, "/") > 2 {
			text = strings.Replace(text, " "+e.path+" ", " …/"+path.Join(path.Base(path.Dir(e.path)), path.Base(e.path))+" ", 1)
			e.short = wording{text, d.Counter.Count(text)}
		}
	}
	return e.wording(d.introduced[e.path]).tokens
}

func (d *draft) list(step int) {
	if e := &d.entries[step]; e.listedWhen != d.round {
		e.listedWhen, d.introduced[e.path] = d.round, true
		d.cover(e.full.text)
	}
}

// inline reports whether step is a user's one short line, which its entry quotes whole.
func inline(step *Step) bool {
	return step.Kind == User && len(step.Texts) == 1 && step.Texts[0].Media == "" &&
		len(step.Texts[0].Full) <= maxLineBytes && !strings.ContainsAny(step.Texts[0].Full, "\n{[")
}

// worthListing reports whether step's entry says something with no quotation under it.
func worthListing(step *Step) bool {
	return step.Kind == Call || inline(step) || step.Kind != Agent && (step.Texts[0].Handle != "" || step.Texts[0].Screen != "")
}

// describe writes a step's ledger entry. Only the agent's own words stand in it
// bare: all others are quoted.
func describe(step *Step) string {
	words := []string{"-"}
	switch step.Kind {
	case Agent:
		words = append(words, "you said")
	case User:
		if inline(step) {
			return "- user said " + strconv.Quote(step.Texts[0].Full) + "\n"
		}
		words = append(words, "user message")
	case Other:
		words = append(words, "message from", strconv.Quote(step.Name))
	case Call:
		words = append(words, oneLine(step.Name, maxTitleBytes))
	}
	handled := false
	for i, t := range step.Texts {
		if t.Arguments {
			call, whole := brief(t.Full)
			if words = append(words, call); whole {
				continue
			}
		}
		if t.Screen != "" {
			words = append(words, "screen", strconv.Quote(oneLine(t.Screen, maxTitleBytes)))
		}
		if t.Media != "" {
			words = append(words, oneLine(t.Media, maxTitleBytes))
		}
		if t.Handle != "" && (len(t.Full) >= minHandleBytes || t.Media != "" || !handled && i == len(step.Texts)-1) {
			words, handled = append(words, "["+t.Handle+"]"), true
		}
	}
	if step.Failed && step.Kind == Call {
		words = append(words, "failed")
	}
	return strings.Join(words[:min(len(words), maxEntryWords)], " ") + "\n"
}

// brief returns a call's short arguments, or else the start of its first long
// one, and whether that is all of them.
func brief(arguments string) (text string, whole bool) {
	var values []string
	var start string
	whole, size := true, 0
	for key, value := range gjson.Parse(arguments).ForEach {
		s := value.String()
		if longField(key.Str, s) || size > maxLineBytes {
			whole, start = false, cmp.Or(start, oneLine(s, maxStartBytes))
			continue
		}
		if value.Type != gjson.String && key.Str != "" {
			s = key.Str + "=" + s
		}
		values, size = append(values, oneLine(s, maxLineBytes)), size+len(s)
	}
	return cmp.Or(strings.Join(values, " "), start), whole
}

// oneLine fits s in about n bytes on one line.
func oneLine(s string, n int) string {
	short := strings.Join(strings.Fields(clip(s, n)), " ")
	if len(s) > n {
		short += "…"
	}
	return short
}
