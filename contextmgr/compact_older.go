package contextmgr

import (
	"cmp"
	"slices"

	"github.com/winnow/winnow/chat"
	"github.com/winnow/winnow/contextmgr/internal/digest"
)

const (
	// shortUserTokens tells an instruction from a pasted log or an observation.
	shortUserTokens = 200
	// importantScore is reached by an error or a completion, and not by a plan alone.
	importantScore = 0.75
)

// keepOlder lets the rounds before the recent window compete to stay whole.
// Short user messages come first, since they carry the constraints. The rest go
// by score, and then by age.
func (k *compaction) keepOlder() {
	type candidate struct {
		round int
		score float64
	}
	var users, important []candidate
	said := map[chat.Fingerprint]bool{}
	for n, r := range slices.Backward(k.rounds) {
		last := k.items[r.End-1]
		repeated := said[last.fingerprint]
		if said[last.fingerprint] = true; repeated || k.fates[r.Start] != 0 || k.stale(r) {
			continue
		}
		if fromPerson(&k.messages[r.Start]) && last.tokens <= shortUserTokens {
			users = append(users, candidate{n, statement(&k.messages[r.Start])})
		} else if score := k.roundScore(r); score >= importantScore {
			important = append(important, candidate{n, score})
		}
	}
	admit := func(candidates []candidate, why fate, room int) {
		slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Compare(b.score, a.score) })
		room = min(k.used+room, k.fill-k.share(digestLeast))
		for _, c := range candidates {
			r, next := k.rounds[c.round], chat.Round{}
			if k.needsNext(r) {
				next = k.rounds[c.round+1]
			}
			tokens, count := k.price(r, why)
			more, extra := k.price(next, keptForOrder)
			if k.used+tokens+more <= room && k.count+count+extra <= k.mostMessages() {
				k.keep(r, why)
				k.keep(next, keptForOrder)
			}
		}
	}
	admit(users, keptUser, k.share(userShare))
	admit(important, keptImportant, k.share(importantShare))
}

// statement scores a user's message: a question has been answered by now,
// while what the user stated still holds.
func statement(m *chat.Message) float64 {
	if digest.IsQuestion(m.Text()) {
		return 0
	}
	return 1
}

func (k *compaction) roundScore(r chat.Round) float64 {
	var best float64
	for i := r.Start; i < r.End; i++ {
		for _, score := range k.entry(i).scores {
			best = max(best, score.Value)
		}
	}
	return best
}
