package contextmgr

import (
	"maps"
	"slices"
	"sort"

	"github.com/winnow/winnow/chat"
)

// userEnds is enough for the head and the tail of a user's message.
const userEnds = 256

// fit cuts the protected messages until they leave room for a digest or, if
// that would maim them, until they fit at all. The largest pieces go first.
func (k *compaction) fit() error {
	room, uncut := k.limit-k.fixed, maps.Clone(k.cuts)
	if k.shrink(); k.used <= room {
		return nil
	}
	k.recut(room, func(c *cut) { c.Injected = true })
	k.recut(room, func(c *cut) { c.Signed = true })
	if k.cutTexts(room, minPieceTokens, min(userEnds, k.m.eighth())); k.used > room { // what those signatures covered
		k.recut(-1, func(c *cut) { c.Bare = true }) // all at once, so that linked parts go together
	}
	k.recut(room, func(c *cut) { c.Middle = true })
	if k.used > room {
		return &BudgetError{Budget: k.theirs(k.limit), Fixed: k.theirs(k.fixed), Messages: k.theirs(k.used), Tools: len(k.req.Tools)}
	}
	// What went may have left room for the texts and the media after all.
	smallest, used := maps.Clone(k.cuts), k.used
	for i, c := range smallest {
		k.used -= k.form(i, c).tokens
		c.Tokens, c.Media = uncut[i].Tokens, uncut[i].Media
		k.cuts[i], k.used = c, k.used+k.form(i, c).tokens
	}
	if k.shrink(); k.used > room {
		k.cuts, k.used = smallest, used
	}
	return nil
}

// shrink cuts texts and drops media. A user's message keeps more than its ends
// for as long as results can give way.
func (k *compaction) shrink() {
	room := k.limit - k.fixed
	comfortable := room
	if k.count < len(k.messages) {
		comfortable = k.goal - k.fixed - k.share(digestLeast)
	}
	k.cutTexts(comfortable, max(room/16, minPieceTokens), k.m.eighth())
	k.dropMedia(comfortable, 1, chat.RoleTool)
	k.cutTexts(room, minPieceTokens, k.m.eighth())
	k.dropMedia(room, 0, chat.RoleTool)
	k.cutTexts(room, minPieceTokens, min(userEnds, k.m.eighth()))
	k.dropMedia(room, 0, chat.RoleAssistant, chat.RoleUser)
}

// kept returns the indexes of the messages kept so far.
func (k *compaction) kept() []int {
	var kept []int
	for i, f := range k.fates {
		if f != 0 {
			kept = append(kept, i)
		}
	}
	return kept
}

// setCut gives message i the cut c, unless that saves nothing.
func (k *compaction) setCut(i int, c cut) {
	if saved := k.form(i, k.cuts[i]).tokens - k.form(i, c).tokens; saved > 0 {
		k.cuts[i], k.used = c, k.used-saved
	}
}

// recut changes the cuts of kept messages, oldest first, until they fit in room.
func (k *compaction) recut(room int, change func(*cut)) {
	for _, i := range k.kept() {
		if k.used <= room {
			return
		}
		c := k.cuts[i]
		change(&c)
		k.setCut(i, c)
	}
}

// cutTexts finds the highest cap on a piece's size at which the kept messages
// fit in room. It goes no lower than floor, or userFloor for a user's text.
func (k *compaction) cutTexts(room, floor, userFloor int) {
	if k.used <= room {
		return
	}
	kept := k.kept()
	capFor := func(i, tokens int) int {
		if k.messages[i].Role == chat.RoleUser {
			return max(tokens, userFloor)
		}
		return tokens
	}
	for tokens := k.m.entryLimit(); k.used > room && tokens > floor; {
		sizes := k.pieceSizes(kept)
		saves := func(tokens int) (saved int) {
			for _, s := range sizes {
				saved += max(s.tokens-capFor(s.message, tokens), 0)
			}
			return saved
		}
		enough := sort.Search(tokens, func(t int) bool { return saves(t) < k.used-room }) - 1
		tokens = max(min(enough, tokens-1), floor)
		for _, i := range kept {
			if c := k.cuts[i]; c.Tokens == 0 || capFor(i, tokens) < c.Tokens {
				c.Tokens = capFor(i, tokens)
				k.setCut(i, c)
			}
		}
		if tokens > floor { // a further try is a tenth lower at least, so that the loop ends soon
			tokens = max(tokens*9/10, floor+1)
		}
	}
}

type pieceSize struct{ message, tokens int }

// pieceSizes measures, as they are now cut, the pieces that can be cut further.
func (k *compaction) pieceSizes(messages []int) []pieceSize {
	var sizes []pieceSize
	for _, i := range messages {
		f := k.form(i, k.cuts[i])
		for p := range pieces(&k.messages[i]) {
			if k.mayCut(i, p, f.cut) && p.Kind != chat.KindMedia {
				sizes = append(sizes, pieceSize{i, k.m.cfg.Counter.Count(f.text(p))})
			}
		}
	}
	return sizes
}

// dropMedia replaces media with notes in kept messages of the given roles,
// oldest first, until they fit in room or each has only spare left.
func (k *compaction) dropMedia(room, spare int, roles ...chat.Role) {
	for _, i := range k.kept() {
		if k.used <= room || !slices.Contains(roles, k.messages[i].Role) {
			continue
		}
		c, others := k.cuts[i], k.used-k.form(i, k.cuts[i]).tokens
		most := max(k.mediaCount(i)-spare, c.Media)
		c.Media = sort.Search(most, func(n int) bool {
			c.Media = n
			return others+k.form(i, c).tokens <= room
		})
		k.setCut(i, c)
	}
}
