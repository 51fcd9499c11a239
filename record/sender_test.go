package record_test

import (
	"testing"

	"github.com/winnow/winnow/chat"
)

func TestAReplyIsSavedAsTheCallerWillAttributeIt(t *testing.T) {
	from := func(name string, kind chat.SenderKind, m chat.Message) chat.Message {
		m.Sender = chat.Sender{Name: name, Kind: kind}
		return m
	}
	ask, reply := from("ada", chat.SenderHuman, user("@coder go")), assistant("@planner done")
	coders := from("coder", chat.SenderAgent, reply)
	for name, tc := range map[string]struct {
		agent       string
		before      history
		reply, want chat.Message
	}{
		"a team's first reply":      {"coder", history{ask}, reply, coders},
		"after another agent's":     {"coder", history{ask, from("planner", chat.SenderAgent, assistant("@coder you")), user("Well?")}, reply, coders},
		"no senders in the history": {"coder", history{user("Go")}, reply, reply},
		"only humans are named":     {"coder", history{ask, assistant("How?"), ask}, reply, reply},
		"no agent in scope":         {"", history{ask}, reply, reply},
		"a reply that has a sender": {"coder", history{ask}, from("bot", "", reply), from("bot", "", reply)},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSession(t)
			s.as(tc.agent).call(tc.before, tc.reply)
			s.resumes(append(tc.before, tc.want), len(tc.before)+1)
		})
	}
}
