package contextmgr

import (
	"cmp"
	"math"
	"slices"

	"github.com/winnow/winnow/chat"
)

const (
	// smallScreenTokens is the size of a screen that costs no more than its digest entry would.
	smallScreenTokens = 100
	// messageTarget is the share of the limit on messages that a compaction keeps.
	// Unlike tokens, a lower count loses little, since the digest is one message.
	messageTarget = 0.6
)

// keepRecent extends the recent window back from the newest round, for as long
// as it stays within its share. It stops at a superseded screen, of which the
// digest keeps what matters.
func (k *compaction) keepRecent() {
	tokens, count := k.share(k.m.cfg.Recent), k.messageShare(k.m.cfg.Recent)
	if k.everythingFits() {
		tokens, count = math.MaxInt, math.MaxInt
	}
	for _, r := range slices.Backward(k.rounds) {
		added, _ := k.price(r, keptRecent)
		for i := r.Start; i < r.End; i++ {
			if k.fates[i] != 0 {
				tokens -= k.form(i, k.cuts[i]).tokens
			}
		}
		tokens, count = tokens-added, count-(r.End-r.Start)
		if added > 0 && (tokens < 0 || count < 0 || k.used+added > k.fill || k.count+r.End-r.Start > k.mostMessages() || k.stale(r)) {
			return
		}
		k.keep(r, keptRecent)
		k.recent = r.Start
	}
}

// stale reports whether r holds a superseded screen that is worth a digest entry.
func (k *compaction) stale(r chat.Round) bool {
	for i := r.Start; i < r.End; i++ {
		if k.superseded(i) && k.entry(i).tokens > smallScreenTokens {
			return true
		}
	}
	return false
}

// everythingFits reports whether the compaction has no need to leave anything
// out, as when it only answers a change of pins.
func (k *compaction) everythingFits() bool {
	size := k.used
	for _, r := range slices.Backward(k.rounds) {
		added, _ := k.price(r, keptRecent)
		if size += added; size > k.fill {
			return false
		}
	}
	return len(k.messages) <= k.mostMessages()
}

// messageShare returns a share of the limit on messages.
func (k *compaction) messageShare(share float64) int {
	if k.m.cfg.Limits.Messages == 0 {
		return math.MaxInt
	}
	return int(math.Round(share * float64(k.m.cfg.Limits.Messages)))
}

// mostMessages is how many a compaction keeps: few enough to leave headroom,
// with the digest and the pins still to come.
func (k *compaction) mostMessages() int {
	limits := k.m.cfg.Limits
	if limits.Messages == 0 {
		return math.MaxInt
	}
	trigger := cmp.Or(limits.CompactAt, limits.Messages+1)
	return min(max(k.messageShare(messageTarget), k.messageShare(k.m.cfg.Recent)+2), trigger-3)
}
