package contextmgr

import (
	"slices"

	"github.com/winnow/winnow/chat"
)

// protect keeps what no view may lack.
func (k *compaction) protect() {
	k.fates = make([]fate, len(k.messages))
	for i, why := range k.protected(k.rounds, k.keepsReasoning(k.lessons)) {
		if why != 0 {
			k.keepMessage(i, why)
		}
	}
}

// protected says, for each message, why it must stay, or 0.
func (c *call) protected(rounds []chat.Round, withReasoning bool) []fate {
	fates := make([]fate, len(c.messages))
	mark := func(r chat.Round, why fate) {
		for i := r.Start; i < r.End; i++ {
			if fates[i] == 0 {
				fates[i] = why
			}
		}
	}
	// The newest message in the user role may be a notice, another agent's or an
	// observation, so the newest from a person stays as well.
	first, newest, newestHuman := -1, 0, 0
	for n, r := range rounds {
		m := &c.messages[r.Start]
		if m.Role != chat.RoleUser {
			continue
		}
		if newest = n; fromPerson(m) {
			newestHuman = n
		}
		if first < 0 && m.Sender.Kind != chat.SenderNotice {
			first = n
		}
	}
	mark(rounds[newestHuman], keptNewest)
	mark(rounds[newest], keptNewest)
	for _, n := range []int{0, max(first, 0)} {
		if n < newest && (n != newestHuman || !fromPerson(&c.messages[rounds[n].Start])) {
			fates[rounds[n].Start] = keptFirst
		}
	}
	mark(rounds[len(rounds)-1], keptRecent)
	for n, r := range rounds {
		pinned := slices.ContainsFunc(c.items[r.Start:r.End], item.mustStay)
		if pinned {
			mark(r, keptPinned)
		}
		// A model that needs its reasoning needs the turn under way to begin with it.
		if withReasoning && n == newest+1 && slices.ContainsFunc(c.messages[r.Start].Parts, signedReasoning) {
			mark(r, keptForOrder)
		}
		if n > 0 && fates[r.Start-1] != 0 && c.needsNext(rounds[n-1]) {
			mark(r, keptForOrder)
		}
	}
	return fates
}

func fromPerson(m *chat.Message) bool {
	return m.Role == chat.RoleUser && (m.Sender.Kind == "" || m.Sender.Kind == chat.SenderHuman)
}

// needsNext reports whether r can only be kept along with the user message
// after it, since some providers reject two assistant turns in a row.
func (c *call) needsNext(r chat.Round) bool { return c.messages[r.End-1].Role == chat.RoleAssistant }
