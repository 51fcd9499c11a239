package contextmgr

import "github.com/winnow/winnow/chat"

// A fate is why a compaction kept a message (upper case) or what it left of it
// (lower case). Checkpoints store these letters.
type fate byte

const (
	keptFirst     fate = 'F'
	keptNewest    fate = 'N'
	keptPinned    fate = 'P'
	keptRecent    fate = 'R'
	keptUser      fate = 'U'
	keptImportant fate = 'I'
	keptForOrder  fate = 'O'

	quoted     fate = 'q'
	listed     fate = 'l'
	superseded fate = 's'
	dropped    fate = 'd'
)

func (f fate) kept() bool { return f < 'a' }

func (f fate) String() string {
	switch f {
	case keptFirst:
		return "first user message"
	case keptNewest:
		return "newest user message"
	case keptPinned:
		return "pinned"
	case keptRecent:
		return "recent window"
	case keptUser:
		return "short user message"
	case keptImportant:
		return "high importance score"
	case keptForOrder:
		return "providers need it beside a kept round"
	case quoted:
		return "quoted in the digest"
	case listed:
		return "listed in the digest"
	case superseded:
		return "screen superseded by a later one"
	}
	return "old, and outranked for room in the digest"
}

func (c *call) report(v *view) chat.Report {
	r := chat.Report{
		Hook:         Name,
		TokensBefore: c.m.overhead(c.req, c.owner),
		TokensAfter:  v.tokens,
		Decisions:    make([]chat.Decision, len(c.received)),
		Budget:       c.m.cfg.budget(c.req.MaxOutputTokens),
		Ratio:        c.ratio,
		Checkpoint:   v.name(),
		Compaction:   v.compaction,
		Repairs:      c.repairs,
	}
	const removed = "removed by repair"
	for at, size := range c.received {
		r.TokensBefore += size
		r.Decisions[at] = chat.Decision{Action: chat.Dropped, Reason: removed, TokensBefore: size}
	}
	decide := func(at int, action chat.Action, reason string, size int) {
		if at < 0 {
			return
		}
		d := &r.Decisions[at]
		if d.Reason != removed && d.Action != action { // repair split it, and its halves fared differently
			action = chat.Shrunk
		}
		d.Action, d.Reason, d.TokensAfter = action, reason, d.TokensAfter+size
	}
	for i, s := range c.system {
		if c.repeatedSystem(i, v.Covers) {
			decide(s.at, chat.Dropped, "repeats an earlier system message", 0)
		} else {
			decide(s.at, chat.Kept, "system prompt", s.tokens)
		}
	}
	for i := range v.Covers {
		if f := v.fate(i); f == quoted {
			decide(c.items[i].at, chat.Shrunk, f.String(), v.Quoted[i])
		} else if !f.kept() {
			decide(c.items[i].at, chat.Dropped, f.String(), 0)
		}
	}
	for _, s := range v.shown {
		action, reason := chat.Kept, "fits"
		if s.index < v.Covers {
			reason = v.fate(s.index).String()
		}
		if s.changed {
			action, reason = chat.Shrunk, s.reason
		}
		decide(c.items[s.index].at, action, reason, s.tokens)
	}
	return r
}
