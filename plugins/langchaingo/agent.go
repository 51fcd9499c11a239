package winnowlangchain

import (
	"context"
	"errors"
	"slices"

	"github.com/tmc/langchaingo/agents"
	"github.com/tmc/langchaingo/chains"
	"github.com/tmc/langchaingo/schema"

	"github.com/winnow/winnow/chat"
	"github.com/winnow/winnow/middleware"
)

// Agent returns an agent that plans each step through hook. It is meant for
// the MRKL and conversational agents, which otherwise send one ever-growing string.
//
// Hooks see one conversation: the agent's prompt, the "history" that the
// executor's memory loaded, the input, and a call and its result for each step.
// So a plain ConversationBuffer is all the memory that it needs, though a
// [Memory] does no harm. The executor keeps every step whole.
//
// If the agent's model is a [Model], that model's hooks do not run while the
// agent plans, so that nothing is managed or recorded twice.
func Agent(agent agents.Agent, hook middleware.Hook) agents.Agent {
	return managedAgent{agent, hook}
}

type managedAgent struct {
	agents.Agent
	hook middleware.Hook
}

func (a managedAgent) Plan(ctx context.Context, steps []schema.AgentStep, inputs map[string]string, options ...chains.ChainCallOption) ([]schema.AgentAction, *schema.AgentFinish, error) {
	if a.Agent == nil {
		return nil, nil, errors.New("the langchaingo agent is nil")
	}
	p := newPlanner(a.Agent)
	pad := newScratchpad(p, steps, inputs)
	req := &chat.Request{Messages: pad.messages, Tools: p.tools()}
	opts := callOptions(chains.GetLLMCallOptions(options...))
	req.Model, req.MaxOutputTokens = opts.Model, opts.MaxTokens

	var actions []schema.AgentAction
	var finish *schema.AgentFinish
	_, err := middleware.Call(ctx, a.hook, req, func(ctx context.Context, view *chat.Request) (_ *chat.Response, err error) {
		steps, inputs := pad.render(view.Messages)
		actions, finish, err = p.Plan(middleware.Bypass(ctx), steps, inputs, append(slices.Clip(options), changedChainOptions(req, view)...)...)
		switch {
		case err == nil:
			p.response.Message = reply(actions, finish, a.GetOutputKeys())
			return &p.response, nil
		case p.refused:
			return nil, err
		}
		return nil, middleware.Final(err)
	})
	if err != nil {
		return nil, nil, err
	}
	return actions, finish, nil
}

func changedChainOptions(req, view *chat.Request) (options []chains.ChainCallOption) {
	if view.Model != req.Model {
		options = append(options, chains.WithModel(view.Model))
	}
	if view.MaxOutputTokens != req.MaxOutputTokens {
		options = append(options, chains.WithMaxTokens(view.MaxOutputTokens))
	}
	return options
}
