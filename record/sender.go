package record

import (
	"slices"

	"github.com/winnow/winnow/chat"
)

// attribute names agent as the sender of reply, if history is one that names its
// agents. The caller does so only after the reply is saved, and a team that
// resumed without the name would not know who had spoken last.
func attribute(reply *chat.Message, agent string, history []chat.Message) {
	if agent != "" && reply.Sender == (chat.Sender{}) && namesAgents(history) {
		reply.Sender = chat.Sender{Name: agent, Kind: chat.SenderAgent}
	}
}

// namesAgents goes by the latest reply, or by the latest message before there is one.
func namesAgents(history []chat.Message) bool {
	for i := range slices.Backward(history) {
		if history[i].Role == chat.RoleAssistant {
			return history[i].Sender.Kind == chat.SenderAgent
		}
	}
	return len(history) > 0 && history[len(history)-1].Sender.Kind != ""
}
