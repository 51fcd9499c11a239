package record

import "github.com/winnow/winnow/chat"

// auditLength bounds the work of a model call in a very long conversation. The
// hook compares this many of the newest messages, and as many older ones, taken
// in rotation. Higher notices sooner that an old message was replaced, and
// costs about half a microsecond a message on every call.
const auditLength = 500

// onTrail returns how many of t's first messages are those of the path last saved.
func (tr *tree) onTrail(t turn) int {
	shared := min(len(t.history), len(tr.trail))
	if old := shared - auditLength; t.request != nil && old > auditLength && tr.audit(t.history, old) {
		// An insertion or a removal further back shows at once, as a difference at old.
		if same := tr.sameUntil(t.history, old, shared); same > old {
			return same
		}
	}
	return tr.sameUntil(t.history, 0, shared)
}

// audit reports whether the next few of the first old messages are as they were saved.
func (tr *tree) audit(history []chat.Message, old int) bool {
	if tr.audits++; tr.audits == 1 {
		return false // a tree that was only just read is compared whole
	}
	stretches := (old + auditLength - 1) / auditLength
	from := tr.audits % stretches * auditLength
	to := min(from+auditLength, old)
	return tr.sameUntil(history, from, to) == to
}

// sameUntil returns the index of the first message in [from, to) that is not on the trail, or to.
func (tr *tree) sameUntil(history []chat.Message, from, to int) int {
	for from < to && tr.trail[from].seen.Equal(history[from]) {
		from++
	}
	return from
}
