package contextmgr

import (
	"cmp"
	"slices"

	"github.com/winnow/winnow/chat"
)

// What a compaction trades, as shares of what it fills.
const (
	// userShare and importantShare bound the older rounds that are kept whole.
	// Their tokens come out of the digest, which is denser.
	userShare      = 0.15
	importantShare = 0.08
	// digestLeast is what the digest gets in any case: a newest round that
	// leaves less is cut.
	digestLeast = 0.4
)

// A compaction decides what a checkpoint keeps. It always starts from the whole
// history, so that what one compaction left out the next can bring back.
type compaction struct {
	*call
	order
	lessons
	rounds []chat.Round

	limit int // the view must not exceed this
	goal  int // nor should it reach this, or the next call compacts again
	fill  int // what to fill, beyond what is fixed
	span  int // of fill: what is left by the messages that later compactions must keep too
	fixed int

	fates  []fate // 0 until decided
	cuts   map[int]cut
	recent int
	used   int // tokens of the messages kept so far
	count  int // their number

	lastScreen, lastMedia int // the newest messages that have one, or -1
}

// compact makes the checkpoint that follows last. Each step has a file.
func (c *call) compact(last *checkpoint, o order) (*checkpoint, error) {
	k := c.plan(last.lessons, o)
	k.protect()
	k.allot()
	if err := k.fit(); err != nil {
		if o.limit == 0 && k.limit < c.budget { // let the provider judge whether its ceiling still holds
			lifted := *last
			lifted.Ceiling = 0
			return c.compact(&lifted, o)
		}
		return nil, err
	}
	k.allot()
	k.keepRecent()
	k.keepOlder()
	cp := &checkpoint{
		Version: checkpointVersion, Covers: len(c.messages), Recent: k.recent, Cuts: k.cuts, Pins: c.pinsFingerprint(),
		key: c.keys([]int{len(c.messages)})[0],
	}
	if cp.Covers == last.Covers {
		cp.Revision = last.Revision + 1
	}
	if err := k.writeDigest(cp); err != nil {
		return nil, err
	}
	cp.Fates, cp.lessons = string(k.fates), k.lessons
	return cp, nil
}

func (c *call) plan(learned lessons, o order) *compaction {
	k := &compaction{
		call: c, order: o, lessons: learned, rounds: chat.Rounds(c.messages),
		cuts: map[int]cut{}, lastScreen: -1, lastMedia: -1,
	}
	k.Reasoning, k.Unsigned = cmp.Or(o.reasoning, k.Reasoning), max(o.unsigned, k.Unsigned)
	if o.lasting {
		k.Ceiling, k.CeilingModel = o.limit, c.req.Model
	}
	k.recent, k.fixed = k.newest().Start, c.fixed(len(c.messages))
	k.limit = min(c.limit(k.lessons), cmp.Or(o.limit, c.budget))
	k.goal = c.trigger(k.limit, k.fixed) - 1
	for i := range slices.Backward(c.messages) {
		if k.lastScreen < 0 && c.entry(i).screen {
			k.lastScreen = i
		}
		if k.lastMedia < 0 && c.mediaCount(i) > 0 {
			k.lastMedia = i
		}
	}
	return k
}

func (k *compaction) newest() chat.Round { return k.rounds[len(k.rounds)-1] }

// allot works out how much to fill, once the protected messages are kept.
// However large those are, the same share of the way to the next compaction stays free.
func (k *compaction) allot() {
	lasting := k.used
	for i := k.newest().Start; i < k.newest().End; i++ {
		lasting -= k.form(i, k.cuts[i]).tokens
	}
	k.span = max(int(k.m.cfg.Target/k.m.cfg.Levels.Compact*float64(k.goal-k.fixed-lasting)), 0)
	k.span = min(k.span, cmp.Or(k.most, k.span))
	k.fill = lasting + k.span
}

func (k *compaction) share(of float64) int { return int(of * float64(k.span)) }

// cutFor returns the cut with which message i is kept for the given reason.
func (k *compaction) cutFor(i int, why fate) cut {
	m, limits := &k.messages[i], k.m.cfg.Limits
	var c cut
	c.Unsign = i < k.Unsigned && m.Role == chat.RoleAssistant
	c.Signed = (c.Unsign || !k.keepsReasoning(k.lessons)) && slices.ContainsFunc(m.Parts, signedReasoning)
	if why == keptNewest || i >= k.newest().Start {
		return c
	}
	c.Injected = slices.ContainsFunc(m.Parts, func(p chat.Part) bool { return p.Injected })
	c.Chars = (why == keptUser || why == keptImportant || why == keptForOrder) && limits.TextChars+limits.FieldChars > 0
	if why == keptFirst && k.items[i].tokens > k.m.eighth() {
		if c.Tokens = 2 * k.m.eighth(); k.superseded(i) {
			c.Tokens = k.m.eighth()
		}
	}
	if i < k.lastMedia && (why != keptFirst || k.superseded(i)) {
		c.Media = k.mediaCount(i)
	}
	return c
}

// superseded reports whether message i shows a screen that is no longer the newest.
func (k *compaction) superseded(i int) bool { return i < k.lastScreen && k.entry(i).screen }

// mediaCount counts the media parts of message i as it entered.
func (c *call) mediaCount(i int) int {
	n := 0
	for p := range pieces(&c.messages[i]) {
		if p.Kind == chat.KindMedia {
			n++
		}
	}
	for _, e := range c.entry(i).edits {
		n += len(e.images)
	}
	return n
}

// price returns the tokens and the number of messages that keeping r would add.
func (k *compaction) price(r chat.Round, why fate) (tokens, count int) {
	for i := r.Start; i < r.End; i++ {
		if k.fates[i] == 0 {
			tokens, count = tokens+k.form(i, k.cutFor(i, why)).tokens, count+1
		}
	}
	return tokens, count
}

func (k *compaction) keep(r chat.Round, why fate) {
	for i := r.Start; i < r.End; i++ {
		if k.fates[i] == 0 {
			k.keepMessage(i, why)
		}
	}
}

func (k *compaction) keepMessage(i int, why fate) {
	c := k.cutFor(i, why)
	if c != (cut{}) {
		k.cuts[i] = c
	}
	k.fates[i], k.used, k.count = why, k.used+k.form(i, c).tokens, k.count+1
}
