package winnowlangchain_test

import (
	"context"
	"fmt"
	"io"
	"log"
	"slices"
	"testing"

	"github.com/pkoukk/tiktoken-go"
	loader "github.com/pkoukk/tiktoken-go-loader"
	"github.com/stretchr/testify/require"
	"github.com/tmc/langchaingo/agents"
	"github.com/tmc/langchaingo/llms"
	"github.com/tmc/langchaingo/memory"
	"github.com/tmc/langchaingo/schema"

	"github.com/winnow/winnow/chat"
	"github.com/winnow/winnow/contextmgr"
	winnowlangchain "github.com/winnow/winnow/plugins/langchaingo"
)

const (
	benchWindow = 128_000
	// knownRounds of one call and its result make 1,000 messages and 2 MB.
	knownRounds = 499
)

func benchRound(n int) []llms.MessageContent {
	id := fmt.Sprint("call_", n)
	return []llms.MessageContent{
		message(ai, llms.TextPart("I will read the next page."), call(id, "read", fmt.Sprintf(`{"page":%d}`, n))),
		message(tool, result(id, prose(fmt.Sprint("page ", n), 61))),
	}
}

// BenchmarkKnownHistory measures one step of a long run: what it costs to fit
// a history that has been seen before, plus one round that has not.
func BenchmarkKnownHistory(b *testing.B) {
	tiktoken.SetBpeLoader(loader.NewOfflineLoader()) // or it, and langchaingo through it, would download a vocabulary
	known := []llms.MessageContent{llms.TextParts(system, "Be careful."), llms.TextParts(human, task)}
	for n := range knownRounds {
		known = append(known, benchRound(n)...)
	}
	b.Run("Model", func(b *testing.B) { benchmarkModel(b, known) })
	b.Run("Memory", func(b *testing.B) { benchmarkMemory(b, known) })
	b.Run("Agent", benchmarkAgent)
	b.Run("ConversationTokenBuffer", func(b *testing.B) { benchmarkTokenBuffer(b, known) })
	b.Run("tiktoken-go recount", func(b *testing.B) { benchmarkRecount(b, known) })
}

func benchManager(b *testing.B) *contextmgr.Manager {
	m, err := contextmgr.New(contextmgr.Config{Window: benchWindow, OnEvent: func(context.Context, chat.Event) {}})
	require.NoError(b, err)
	return m
}

func benchmarkModel(b *testing.B, known []llms.MessageContent) {
	m, inner := benchManager(b), &fakeModel{}
	llm, tools := winnowlangchain.Model(inner, m), llms.WithTools(winnowlangchain.Definitions(m))
	_, err := llm.GenerateContent(b.Context(), known, tools)
	require.NoError(b, err)

	history := slices.Grow(slices.Clone(known), 2)
	b.ReportAllocs()
	for n := knownRounds; b.Loop(); n++ {
		b.StopTimer()
		history = append(history[:len(known)], benchRound(n)...)
		b.StartTimer()
		if _, err := llm.GenerateContent(b.Context(), history, tools); err != nil {
			b.Fatal(err)
		}
	}
	require.Less(b, len(inner.messages), len(known))
}

func benchmarkMemory(b *testing.B, known []llms.MessageContent) {
	var messages []llms.ChatMessage
	for pair := range slices.Chunk(texts(known), 2) {
		messages = append(messages, llms.HumanChatMessage{Content: pair[0]}, llms.AIChatMessage{Content: pair[1]})
	}
	history := memory.NewChatMessageHistory(memory.WithPreviousMessages(messages))
	mem := winnowlangchain.Memory(benchManager(b), memory.WithChatHistory(history))
	load := func(inputs map[string]any) {
		_, err := mem.LoadMemoryVariables(b.Context(), inputs)
		require.NoError(b, err)
	}
	load(nil)
	b.ReportAllocs()
	for n := knownRounds; b.Loop(); n++ {
		load(map[string]any{"input": fmt.Sprint("And page ", n, "?")})
	}
}

// benchmarkAgent includes the MRKL agent's own work on the view.
func benchmarkAgent(b *testing.B) {
	step := func(n int) schema.AgentStep {
		input := fmt.Sprint("page ", n)
		return schema.AgentStep{Action: schema.AgentAction{Tool: "read", ToolInput: input, Log: "Action: read\nAction Input: " + input}, Observation: prose(input, 61)}
	}
	steps := make([]schema.AgentStep, knownRounds+1)
	for n := range steps {
		steps[n] = step(n)
	}
	agent := winnowlangchain.Agent(agents.NewOneShotAgent(saying("Final Answer: done"), nil), benchManager(b))
	plan := func(steps []schema.AgentStep) {
		_, _, err := agent.Plan(b.Context(), steps, map[string]string{"input": task})
		require.NoError(b, err)
	}
	plan(steps[:knownRounds])
	b.ReportAllocs()
	for n := len(steps); b.Loop(); n++ {
		b.StopTimer()
		steps[knownRounds] = step(n)
		b.StartTimer()
		plan(steps)
	}
}

// benchmarkTokenBuffer gives the buffer a limit that it does not reach, which
// is its cheapest way to hold the history: it counts all again for each message that it drops.
func benchmarkTokenBuffer(b *testing.B, known []llms.MessageContent) {
	defer log.SetOutput(log.Writer())
	log.SetOutput(io.Discard) // it warns, on each count, that it only estimates
	var messages []llms.ChatMessage
	for _, text := range texts(known) {
		messages = append(messages, llms.HumanChatMessage{Content: text})
	}
	messages = slices.Grow(messages, 2)
	buffer, round := memory.NewConversationTokenBuffer(nil, 1<<30), texts(benchRound(knownRounds))
	b.ReportAllocs()
	for b.Loop() {
		require.NoError(b, buffer.ChatHistory.SetMessages(b.Context(), messages))
		require.NoError(b, buffer.SaveContext(b.Context(), map[string]any{"input": round[0]}, map[string]any{"output": round[1]}))
		_, err := buffer.LoadMemoryVariables(b.Context(), nil)
		require.NoError(b, err)
	}
}

func benchmarkRecount(b *testing.B, known []llms.MessageContent) {
	encoder, err := tiktoken.GetEncoding("o200k_base")
	require.NoError(b, err)
	all := texts(slices.Concat(known, benchRound(knownRounds)))
	var tokens, size int
	b.ReportAllocs()
	for b.Loop() {
		tokens, size = 0, 0
		for _, text := range all {
			tokens, size = tokens+len(encoder.EncodeOrdinary(text)), size+len(text)
		}
	}
	b.ReportMetric(float64(tokens), "tokens")
	b.ReportMetric(float64(size)/1e6, "MB")
}

func texts(messages []llms.MessageContent) (texts []string) {
	for _, m := range winnowlangchain.ChatMessages(messages) {
		texts = append(texts, m.Text())
	}
	return texts
}
