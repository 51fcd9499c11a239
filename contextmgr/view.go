package contextmgr

import (
	"slices"

	"github.com/winnow/winnow/chat"
)

// A view is a checkpoint plus the messages that came after it, not yet rendered.
type view struct {
	*checkpoint
	shown      []shown
	tokens     int
	fixed      int    // of tokens: system messages, tools, documents and pins
	compaction string // why this call made the checkpoint, if it did
}

type shown struct {
	index int
	*form
}

func (c *call) assemble(cp *checkpoint) *view {
	v := &view{checkpoint: cp, fixed: c.fixed(cp.Covers)}
	v.tokens = v.fixed + cp.DigestTokens
	for i := range c.messages {
		if i >= cp.Covers || cp.fate(i).kept() {
			f := c.form(i, cp.Cuts[i])
			v.shown, v.tokens = append(v.shown, shown{i, f}), v.tokens+f.tokens
		}
	}
	return v
}

// half returns half of what v holds beyond what is fixed.
func (v *view) half() int { return max((v.tokens-v.fixed)/2, 1) }

// fixed returns the size of what no compaction can shrink.
func (c *call) fixed(covers int) int {
	size := c.overhead
	for i, s := range c.system {
		if !c.repeatedSystem(i, covers) {
			size += s.tokens
		}
	}
	return size
}

// repeatedSystem reports whether system message i lies among the messages that
// a checkpoint covers, and only repeats an earlier one.
func (c *call) repeatedSystem(i, covers int) bool {
	s := c.system[i]
	return s.before > 0 && s.before < covers &&
		slices.ContainsFunc(c.system[:i], func(o systemMessage) bool { return o.fingerprint == s.fingerprint && o.tokens == s.tokens })
}

// request renders v. System messages from before the recent window move to the front.
func (c *call) request(v *view) *chat.Request {
	messages := make([]chat.Message, 0, len(c.system)+len(v.shown)+2)
	next := 0
	systemThrough := func(index int) {
		for ; next < len(c.system) && c.system[next].before <= index; next++ {
			if !c.repeatedSystem(next, v.Covers) {
				messages = append(messages, c.system[next].Message)
			}
		}
	}
	systemThrough(v.Recent)
	if c.pins != "" {
		messages = append(messages, notice(c.pins))
	}
	for _, s := range v.shown {
		systemThrough(s.index)
		messages = append(messages, c.render(s.index, s.form))
		if s.index == 0 && v.Digest != "" {
			messages = append(messages, notice(v.Digest))
		}
	}
	systemThrough(len(c.messages))
	if c.profile.PortableIDs {
		messages = chat.PortableIDs(messages)
	}
	req := c.req.Derive(messages)
	req.Reports = append(req.Reports, c.report(v))
	return req
}
