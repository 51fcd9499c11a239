package winnowlangchain

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/tmc/langchaingo/llms"

	"github.com/winnow/winnow/chat"
	"github.com/winnow/winnow/middleware"
)

// Model returns a model that makes every call to llm through hook. The
// caller's messages are never changed, and the response is llm's own. The
// result is an [llms.ReasoningModel] if llm is one; for llm's other methods,
// such as Close and CreateEmbedding, keep llm.
//
// Give Model the client itself, not another wrapper around it, so that it can
// tell which shapes of message the client accepts.
func Model(llm llms.Model, hook middleware.Hook) llms.Model {
	m := &model{llm: llm, hook: hook, client: clientOf(llm)}
	if reasoner, ok := llm.(llms.ReasoningModel); ok {
		return reasoningModel{m, reasoner}
	}
	return m
}

type model struct {
	llm    llms.Model
	hook   middleware.Hook
	client client
}

type reasoningModel struct {
	*model
	reasoner llms.ReasoningModel
}

func (m reasoningModel) SupportsReasoning() bool { return m.reasoner.SupportsReasoning() }

func (m *model) target() client { return m.client }

func (m *model) Call(ctx context.Context, prompt string, options ...llms.CallOption) (string, error) {
	return llms.GenerateFromSinglePrompt(ctx, m, prompt, options...)
}

func (m *model) GenerateContent(ctx context.Context, messages []llms.MessageContent, options ...llms.CallOption) (*llms.ContentResponse, error) {
	opts := callOptions(options)
	req, err := chatRequest(opts)
	if err != nil {
		return nil, err
	}
	h := history{native: restoreArguments(messages, opts.Functions)}
	h.messages = number(ChatMessages(h.native))
	req.Messages = h.messages

	var native *llms.ContentResponse
	_, err = middleware.Call(ctx, m.hook, req, func(ctx context.Context, view *chat.Request) (*chat.Response, error) {
		changes, err := changedOptions(req, view)
		if err != nil {
			return nil, middleware.Final(err)
		}
		var streamed atomic.Bool
		native, err = generate(ctx, m.llm, h.render(view.Messages, m.client), slices.Concat(options, changes, watchStream(&streamed)))
		switch {
		case err == nil:
			return chatResponse(native), nil
		case streamed.Load():
			return nil, middleware.Final(err)
		}
		return nil, err
	})
	if err != nil {
		return nil, err
	}
	return native, nil
}

func generate(ctx context.Context, llm llms.Model, messages []llms.MessageContent, options []llms.CallOption) (*llms.ContentResponse, error) {
	if llm == nil {
		return nil, errors.New("the langchaingo model is nil")
	}
	resp, err := llm.GenerateContent(ctx, messages, options...)
	switch {
	case err == nil && resp == nil:
		return nil, errors.New("the model returned neither a response nor an error")
	case err != nil && ctx.Err() != nil && !errors.Is(err, ctx.Err()): // OpenAI's client hides the cause
		return nil, fmt.Errorf("%w: %w", err, ctx.Err())
	}
	return resp, err
}

// watchStream returns the option that sets streamed when output reaches the
// streaming functions of the options before it.
func watchStream(streamed *atomic.Bool) []llms.CallOption {
	return []llms.CallOption{func(o *llms.CallOptions) {
		if next := o.StreamingFunc; next != nil {
			o.StreamingFunc = func(ctx context.Context, chunk []byte) error {
				streamed.CompareAndSwap(false, len(chunk) > 0)
				return next(ctx, chunk)
			}
		}
		if next := o.StreamingReasoningFunc; next != nil {
			o.StreamingReasoningFunc = func(ctx context.Context, reasoning, chunk []byte) error {
				streamed.CompareAndSwap(false, len(reasoning)+len(chunk) > 0)
				return next(ctx, reasoning, chunk)
			}
		}
	}}
}
