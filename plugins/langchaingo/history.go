package winnowlangchain

import (
	"context"
	"errors"

	"github.com/tmc/langchaingo/llms"
	"github.com/tmc/langchaingo/schema"

	"github.com/winnow/winnow/record"
)

// History returns a chat history that recorder keeps. Each method acts on the
// user and session in its context's chat.Scope, so one History serves every
// conversation. SetMessages leaves the earlier messages on a branch, and Clear
// deletes the session.
//
// History saves what a memory gives it. Do not also give recorder as a hook to
// an [Agent] or a [Model] in the same session, or each turn is saved by both.
func History(recorder *record.Recorder) schema.ChatMessageHistory { return storedHistory{recorder} }

type storedHistory struct{ recorder *record.Recorder }

func (h storedHistory) Messages(ctx context.Context) ([]llms.ChatMessage, error) {
	conversation, err := h.recorder.Resume(ctx)
	if errors.Is(err, record.ErrNotFound) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	var messages []llms.ChatMessage
	for _, m := range conversation.History() {
		messages = append(messages, toChatMessages(m)...)
	}
	return messages, nil
}

func (h storedHistory) AddMessage(ctx context.Context, message llms.ChatMessage) error {
	_, err := h.recorder.Append(ctx, fromChatMessage(message))
	return err
}

func (h storedHistory) AddUserMessage(ctx context.Context, text string) error {
	return h.AddMessage(ctx, llms.HumanChatMessage{Content: text})
}

func (h storedHistory) AddAIMessage(ctx context.Context, text string) error {
	return h.AddMessage(ctx, llms.AIChatMessage{Content: text})
}

func (h storedHistory) SetMessages(ctx context.Context, messages []llms.ChatMessage) error {
	_, err := h.recorder.Save(ctx, fromChatMessages(messages))
	return err
}

func (h storedHistory) Clear(ctx context.Context) error { return h.recorder.Delete(ctx) }
