package winnowlangchain_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tmc/langchaingo/agents"
	"github.com/tmc/langchaingo/chains"
	"github.com/tmc/langchaingo/llms"
	"github.com/tmc/langchaingo/memory"

	"github.com/winnow/winnow/chat"
	longterm "github.com/winnow/winnow/memory"
	"github.com/winnow/winnow/middleware"
	winnowlangchain "github.com/winnow/winnow/plugins/langchaingo"
)

func TestLongTermMemoryLearnsWhatWasSaidOnceAndRecallsIt(t *testing.T) {
	for name, test := range map[string]struct {
		reply  string
		create func(llms.Model, middleware.Hook) chains.Chain
	}{
		"a chain with Memory": {"Noted.", func(llm llms.Model, hook middleware.Hook) chains.Chain {
			return chains.NewConversation(llm, winnowlangchain.Memory(hook))
		}},
		"an Agent over a Model": {"AI:Noted.", func(llm llms.Model, hook middleware.Hook) chains.Chain {
			agent := winnowlangchain.Agent(agents.NewConversationalAgent(winnowlangchain.Model(llm, hook), nil), hook)
			return agents.NewExecutor(agent, agents.WithMemory(memory.NewConversationBuffer()))
		}},
		"all three": {"AI:Noted.", func(llm llms.Model, hook middleware.Hook) chains.Chain {
			agent := winnowlangchain.Agent(agents.NewConversationalAgent(winnowlangchain.Model(llm, hook), nil), hook)
			return agents.NewExecutor(agent, agents.WithMemory(winnowlangchain.Memory(hook)))
		}},
	} {
		t.Run(name, func(t *testing.T) {
			ctx, recorder := newRecorder(t)
			remembering, err := longterm.New(longterm.Config{})
			require.NoError(t, err)
			defer remembering.Close()
			llm, hook := saying(test.reply), middleware.Chain(recorder, remembering, newManager(t))
			said := []string{opening, "Noted.", "Tell me about port 1.", "Noted."}

			require.NoError(t, converse(ctx, test.create(llm, hook), 2))
			assert.Equal(t, said, recorded(ctx, t, recorder))
			turns, err := remembering.List(ctx, longterm.Turns)
			require.NoError(t, err)
			var learned []string
			for _, turn := range turns {
				learned = append(learned, turn.Text)
			}
			assert.ElementsMatch(t, said, learned)

			later := chat.WithScope(ctx, chat.Scope{User: "ada", Session: "two"})
			_, err = chains.Run(later, test.create(llm, hook), "What is my booking?")
			require.NoError(t, err)
			assert.Contains(t, llm.prompt(), "KX-4471")
			assert.Equal(t, []string{"What is my booking?", "Noted."}, recorded(later, t, recorder))
		})
	}
}
