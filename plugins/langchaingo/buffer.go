package winnowlangchain

import (
	"strings"

	"github.com/winnow/winnow/chat"
)

// The executor takes only strings, so an agent gets its history as a
// ConversationBuffer prints it, with these before the messages.
const (
	humanName, aiName = "Human", "AI"

	humanPrefix = humanName + ": "
	aiPrefix    = aiName + ": "
)

// parseBuffer divides a printed history into messages, which [renderBuffer]
// prints back exactly. Text under no known prefix is one notice.
func parseBuffer(text string) []chat.Message {
	var messages []chat.Message
	start, end := 0, 0
	for line := range strings.Lines(text) {
		if end > 0 && (strings.HasPrefix(line, humanPrefix) || strings.HasPrefix(line, aiPrefix)) {
			messages, start = append(messages, bufferMessage(text[start:end-1])), end
		}
		end += len(line)
	}
	if end > start {
		messages = append(messages, bufferMessage(text[start:]))
	}
	return messages
}

// unprefixed marks the notice that holds such text.
var unprefixed = chat.Sender{Kind: chat.SenderNotice}

func bufferMessage(text string) chat.Message {
	if said, ok := strings.CutPrefix(text, humanPrefix); ok {
		return chat.User(said)
	}
	if said, ok := strings.CutPrefix(text, aiPrefix); ok {
		return chat.Assistant(said)
	}
	notice := chat.User(text)
	notice.Sender = unprefixed
	return notice
}

func renderBuffer(messages []chat.Message) string {
	lines := make([]string, len(messages))
	for i, m := range messages {
		switch lines[i] = flatten(m.Parts); {
		case m.Role == chat.RoleAssistant:
			lines[i] = aiPrefix + lines[i]
		case m.Sender != unprefixed || m.Source == 0:
			lines[i] = humanPrefix + lines[i]
		}
	}
	return strings.Join(lines, "\n")
}
