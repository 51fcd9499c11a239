package digest

import (
	"math"
	"slices"
	"strings"
)

// A line's rank is the log-odds that the agent will use it again, less the log
// of its price: a sum of the weights below. Most are rounded from a logistic
// regression on replays, of which old lines the next calls copied.
const (
	// Where it comes from.
	inArguments  = 0.4  // the agent wrote it in a call
	inOwnWords   = -0.5 // the agent said it
	inFile       = 1.3  // its call named a file
	inNumbered   = 0.9  // a file viewer printed it
	inCutMessage = -0.7 // the view shows the better part of its text already
	inOldScreen  = -3.0
	inReceipt    = -2.0 // a tool's few words on an edit
	perLogAge    = -0.12
	perLogLines  = -0.16 // of its text

	// How the work on its file stands.
	fileInUse   = 1.3
	fileEdited  = 0.4
	perLogCalls = -0.6 // each further reading of a file is a smaller part of it
	perLogEdits = 0.4

	// What the agent has done with it.
	perHeat          = 0.8 // of its words
	perNearbyHeat    = 0.3 // of the lines around it, so that passages stay together
	copiedSince      = 0.5
	textCopiedLately = 0.7 // the agent is working from its text
	perLogWritten    = 0.7
	openTask         = 2.0
	command          = 0.6 // a call that names no file, which may well be made again
	perLogRepeats    = 0.6

	// These are set by judgement, since a model needs such lines without copying them.
	fromUser     = 2.5
	userStates   = 2.0 // and does not only ask
	statesRule   = 4.0
	namesItem    = 4.0
	actedOn      = 6.0  // the control of an old screen that the next step used
	sinceEdited  = -2.0 // an edit has replaced it
	perScore     = 1.0  // of its message, above or below the middle
	perLogLength = -0.5
)

// leastLineRank is where a line stops being worth its price, even with room to spare.
const leastLineRank = -1.2

// maxShortText is the most lines of a text whose short lines can stand alone, as in "exit 0".
const maxShortText = 3

// heatOf is what each word of t gains by the agent or the user writing it. It
// fades with age, and a long text says less about any one word.
func heatOf(step *Step, t *Text) float64 {
	return fade(step.Age, 4) / math.Sqrt(1+float64(len(t.Full))/400)
}

// fade is 1 at age 0, and a half at the given age.
func fade(age, half int) float64 { return float64(half) / float64(half+age) }

func logCount[N int | int32](n N) float64 {
	if n == 0 {
		return 0
	}
	return math.Log(float64(n) + 1)
}

func when(condition bool, weight float64) float64 {
	if condition {
		return weight
	}
	return 0
}

// rankLines puts the lines worth quoting in d.order, best first.
func (d *draft) rankLines() {
	heat := make([]float64, len(d.lines))
	for i := range d.lines {
		var sum float64
		for _, t := range d.mentions[d.lines[i].terms.from:d.lines[i].terms.to] {
			sum += t.heat / math.Sqrt(float64(t.lines)) // a rare word points at its lines more surely
		}
		if sum > 0 {
			heat[i] = math.Log(1 + 4*sum)
		}
	}
	var keys []uint64 // rank above index, so that plain integers sort them
	for n := range d.sources {
		s := &d.sources[n]
		base, reply := d.sourceRank(s), d.replyTo(s)
		for i := s.from; i < s.to; i++ {
			l := &d.lines[i]
			if !d.quotable(s, l) {
				continue
			}
			var nearby float64
			for _, h := range heat[max(i-2, s.from):min(i+3, s.to)] {
				nearby += h / 5
			}
			rank := base + perHeat*heat[i] + perNearbyHeat*nearby + d.lineRank(s, l) + when(mentionsRef(reply, l.text), actedOn)
			if rank > leastLineRank {
				l.rank = float32(rank)
				keys = append(keys, uint64(^math.Float32bits(float32(rank-leastLineRank)))<<32|uint64(i))
			}
		}
	}
	slices.Sort(keys)
	d.order = make([]int32, len(keys))
	for i, key := range keys {
		d.order[i] = int32(uint32(key))
	}
}

func (d *draft) quotable(s *source, l *line) bool {
	if l.words == nil {
		return l.text != "" && (l.ledger || s.to-s.from <= maxShortText && !s.Arguments)
	}
	return !l.words.inView
}

// sourceRank is what all lines of s share.
func (d *draft) sourceRank(s *source) float64 {
	step := &d.Steps[s.step]
	rank := when(s.Arguments, inArguments) + when(step.Kind == Agent, inOwnWords) +
		when(step.Kind == User && authored(step, s.Text), fromUser+when(len(s.Full) <= maxLineBytes && !IsQuestion(s.Full), userStates)) +
		when(step.InView, inCutMessage) + when(s.Superseded, inOldScreen) +
		when(d.entries[s.step].edits && !s.Arguments && s.to-s.from <= maxShortText, inReceipt) +
		perLogAge*logCount(step.Age) + perLogLines*logCount(s.to-s.from) + perScore*(step.Score-0.5)
	if f := s.file; f != nil {
		rank += inFile + fileInUse*fade(f.age, 4) + when(f.edits > 0, fileEdited*fade(f.editAge, 8)) +
			perLogCalls*logCount(f.calls) + perLogEdits*logCount(f.edits)
	}
	copiedAge := step.Age
	for i := s.from; i < s.to; i++ {
		if w := d.lines[i].words; w != nil && w.written > 0 {
			copiedAge = min(copiedAge, w.writtenAge)
		}
	}
	return rank + when(copiedAge < step.Age, textCopiedLately*fade(copiedAge, 4))
}

func (d *draft) lineRank(s *source, l *line) float64 {
	text := strings.TrimSpace(l.text)
	item := text // without its bullet
	if len(text) > 2 && text[1] == ' ' && classes[text[0]]&wordByte == 0 {
		item = text[2:]
	}
	rank := when(l.number > 0, inNumbered) + when(l.identity && !s.Arguments, namesItem) +
		when(strings.HasPrefix(item, "[ ]"), openTask) + when(!s.Superseded && isRule(item), statesRule) +
		perLogLength*math.Log(float64(len(text)+24)/64)
	w := l.words
	if w == nil {
		return rank
	}
	if s.Arguments && s.file == nil && s.to-s.from <= maxShortText {
		rank += command + perLogRepeats*logCount(w.copies-1)
	}
	return rank + perLogWritten*logCount(w.written) + when(w.replacedAge < w.liveAge, sinceEdited) +
		when(w.written > 0 && w.writtenAge < d.Steps[s.step].Age, copiedSince*fade(w.writtenAge, 32))
}

// isRule reports whether a line opens as a prohibition or a demand does.
func isRule(line string) bool {
	if line == "" || classes[line[0]] != upper {
		return false
	}
	for _, opening := range [...]string{"never ", "do not ", "don't ", "always ", "you must ", "important"} {
		if len(line) > len(opening) && strings.EqualFold(line[:len(opening)], opening) {
			return true
		}
	}
	return false
}

// replyTo returns what the agent wrote in the round after the old screen s, or "".
func (d *draft) replyTo(s *source) string {
	if !s.Superseded {
		return ""
	}
	var reply strings.Builder
	for i, age := s.step+1, d.Steps[s.step].Age; i < len(d.Steps) && d.Steps[i].Age >= age-1; i++ {
		if step := &d.Steps[i]; step.Age < age && step.Kind >= Agent && len(step.Texts) > 0 {
			reply.WriteString(clip(step.Texts[0].Full, 8*maxLineBytes) + "\n")
		}
	}
	return reply.String()
}

// mentionsRef reports whether reply holds, as a word, the ref that opens a line of an outline.
func mentionsRef(reply, line string) bool {
	if reply == "" {
		return false
	}
	ref, _, _ := strings.Cut(strings.TrimSpace(line), " ")
	if !strings.ContainsAny(ref, "0123456789") {
		return false
	}
	for before, after, found := strings.Cut(reply, ref); found; before, after, found = strings.Cut(after, ref) {
		if (before == "" || classes[before[len(before)-1]]&wordByte == 0) && (after == "" || classes[after[0]]&wordByte == 0) {
			return true
		}
	}
	return false
}
