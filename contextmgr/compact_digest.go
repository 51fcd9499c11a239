package contextmgr

import (
	"slices"
	"strings"

	"github.com/winnow/winnow/chat"
	"github.com/winnow/winnow/contextmgr/internal/digest"
	"github.com/winnow/winnow/scoring"
	"github.com/winnow/winnow/snapshot"
	"github.com/winnow/winnow/tokens"
)

const (
	// stateShare is the most of a digest that the task snapshot takes.
	stateShare = 0.1
	// maxDigestTokens holds in large windows. More would add little that is used
	// again, and every later call would pay for it.
	maxDigestTokens = 24_000
)

// writeDigest tells, in what room is left, of all that the view does not show.
func (k *compaction) writeDigest(cp *checkpoint) error {
	if k.count == len(k.messages) {
		return nil
	}
	frame := tokens.Message(k.m.cfg.Counter, notice(""))
	// A large newest round does not take the digest's share: the view is larger instead.
	room := min(max(k.fill-k.used, k.share(1-k.m.cfg.Recent)), k.goal-k.fixed-k.used, maxDigestTokens) - frame
	if err := k.updateSummary(room); err != nil {
		return err
	}
	in := digest.Input{
		Counter: k.m.cfg.Counter, MaxTokens: room, MaxTextChars: k.m.cfg.Limits.TextChars,
		Summary: k.fitSummary(room), Steps: k.steps(), Answered: slices.Contains(k.fates, keptUser),
	}
	if k.recall {
		in.Recall = recallName
	}
	if k.m.cfg.Guard.on() {
		in.Clean, in.Reminder = visible, k.m.cfg.Guard.Reminder
	}
	var out digest.Output
	k.m.events.Try(k.ctx, "digest", func() error {
		in.State = k.state(int(stateShare * float64(room)))
		out = digest.Build(in)
		return nil
	})
	if cp.Digest, cp.Quoted = out.Text, out.Quoted; out.Text != "" {
		cp.DigestTokens = frame + out.Tokens
	}
	for i, f := range k.fates {
		switch {
		case f != 0:
			delete(cp.Quoted, i)
		case k.superseded(i):
			k.fates[i] = superseded
		case out.Quoted[i] > 0:
			k.fates[i] = quoted
		case out.Listed[i]:
			k.fates[i] = listed
		default:
			k.fates[i] = dropped
		}
	}
	return nil
}

// state renders the task snapshot, without what the view tells already: the
// goal is the first message, and the tools' last calls are in the ledger.
func (k *compaction) state(room int) string {
	derived := snapshot.Derive(k.messages)
	derived.Goal, derived.Tools = "", nil
	return derived.Merge(stateFrom(k.ctx)).Fit(k.m.cfg.Counter, room).String()
}

// steps describes the whole history to the digest, oldest first.
func (k *compaction) steps() []digest.Step {
	steps := make([]digest.Step, 0, len(k.messages))
	for n, r := range k.rounds {
		step := digest.Step{Age: len(k.rounds) - 1 - n, InView: k.fates[r.Start] != 0}
		for i := r.Start; i < r.End; i++ {
			if m := &k.messages[i]; m.Role != chat.RoleTool {
				said := step
				said.Kind = k.speaker(m)
				said.Name = m.Sender.Name
				said.Texts = k.texts(i, func(p piece) bool { return p.Kind != chat.KindCall })
				if said.Score, said.Failed, said.KeyLine = verdict(k.entry(i).scores[0]); len(said.Texts) > 0 {
					steps = append(steps, said)
				}
			}
		}
		for _, e := range chat.Exchanges(k.messages[r.Start:r.End]) {
			callAt, resultAt := r.Start+e.CallAt, r.Start+e.ResultAt
			call := step
			call.Kind, call.Name = digest.Call, e.Call.Name
			call.Texts = slices.Concat(
				k.texts(callAt, func(p piece) bool { return p.Call == e.Call }),
				k.texts(resultAt, func(p piece) bool { return p.result == e.Result }))
			part := slices.IndexFunc(k.messages[resultAt].Parts, func(p chat.Part) bool { return p.Result == e.Result })
			call.Score, call.Failed, call.KeyLine = verdict(k.entry(resultAt).scores[part])
			steps = append(steps, call)
		}
	}
	return steps
}

func (k *compaction) speaker(m *chat.Message) digest.Kind {
	switch {
	case m.Role == chat.RoleAssistant:
		return digest.Agent
	case fromPerson(m):
		return digest.User
	}
	return digest.Other
}

// verdict reads a score. The key line is that of the weightiest reason.
func verdict(s scoring.Score) (value float64, failed bool, keyLine string) {
	_, failed = s.Reason(scoring.RuleError)
	if s.Value >= importantScore {
		var weight float64
		for _, r := range s.Reasons {
			if r.Weight > weight && r.Line != "" {
				weight, keyLine = r.Weight, r.Line
			}
		}
	}
	return s.Value, failed, keyLine
}

// texts describes the chosen pieces of message i.
func (k *compaction) texts(i int, choose func(piece) bool) []digest.Text {
	var texts []digest.Text
	entry := k.entry(i)
	for p := range pieces(&k.messages[i]) {
		if !choose(p) {
			continue
		}
		t := digest.Text{Message: i, Arguments: p.Kind == chat.KindCall, Full: p.content()}
		if k.recall {
			t.Handle = handle(k.items[i].fingerprint, p.n)
		}
		switch e, _ := entry.edit(p.n); {
		case p.Kind == chat.KindMedia:
			t.Media = p.Media.Type
		case e.screen != nil:
			t.Full, t.Screen, t.Superseded = e.text, strings.TrimSpace(e.screen.Title+" "+e.screen.URL), i < k.lastScreen
		case e.replace && strings.Contains(p.Text, recallPlaceholder):
			t.Full, t.Handle = e.text, ""
		}
		if k.fates[i] != 0 {
			t.Shown = k.form(i, k.cuts[i]).text(p)
		}
		texts = append(texts, t)
	}
	return texts
}
