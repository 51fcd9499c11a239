package contextmgr

import (
	"slices"

	"github.com/winnow/winnow/chat"
	"github.com/winnow/winnow/contextmgr/internal/memo"
)

// A level is the highest of [Levels] that a view has reached.
type level int

const (
	calm level = iota
	noticed
	urgent
	compacting
	emergency
)

func (l level) String() string {
	return [...]string{"calm", "notice", "urgent", "compact", "emergency"}[l]
}

func (c *call) levelOf(v *view, size int) level {
	levels, reached := c.m.cfg.Levels, calm
	for _, share := range [...]float64{levels.Notice, levels.Urgent, levels.Compact, levels.Emergency} {
		if float64(size+1) > share*float64(c.limit(v.lessons)) {
			reached++
		}
	}
	return reached
}

// crossLevels sends one event for each level that v has reached since the
// conversation's last call.
func (c *call) crossLevels(v *view) {
	now := c.levelOf(v, v.tokens)
	if now == calm {
		return
	}
	for l := c.lastLevel(v) + 1; l <= now; l++ {
		c.m.events.Emit(c.ctx, chat.Event{
			Kind: chat.EventLevel, Model: c.m.modelOf(c.req), Detail: l.String(),
			Tokens: c.theirs(v.tokens), Budget: c.theirs(c.limit(v.lessons)),
		})
	}
}

// lastLevel returns the level of the last call: the same request again, or the
// one before the newest reply. Levels are remembered by history, not by scope,
// so that a nested agent has its own. If another replica served that call, its
// size is worked out.
func (c *call) lastLevel(v *view) level {
	if l, ok := c.m.levels.Get(c.levelKey(len(c.messages))); ok {
		return l
	}
	size := v.tokens
	for _, s := range slices.Backward(v.shown) {
		size -= s.tokens
		if c.messages[s.index].Role != chat.RoleAssistant {
			continue
		}
		if l, ok := c.m.levels.Get(c.levelKey(s.index)); ok {
			return l
		}
		return min(c.levelOf(v, size), urgent)
	}
	return calm
}

func (c *call) rememberLevel(v *view) {
	c.m.levels.Put(c.levelKey(len(c.messages)), c.levelOf(v, v.tokens), 0)
}

// levelKey names the call whose history was the first n messages.
func (c *call) levelKey(n int) memo.Key {
	h := c.m.hasher().text(c.scope.Session).number(c.items[n-1].prefix)
	return memo.Key{Owner: c.owner, Hash: h.sum}
}
