package winnowlangchain_test

import (
	"context"
	"fmt"
	"log"

	"github.com/tmc/langchaingo/agents"
	"github.com/tmc/langchaingo/chains"
	"github.com/tmc/langchaingo/llms"
	"github.com/tmc/langchaingo/llms/fake"
	"github.com/tmc/langchaingo/memory"
	"github.com/tmc/langchaingo/tools"

	"github.com/winnow/winnow/chat"
	"github.com/winnow/winnow/contextmgr"
	winnowlangchain "github.com/winnow/winnow/plugins/langchaingo"
	"github.com/winnow/winnow/record"
	"github.com/winnow/winnow/store"
)

func ExampleModel() {
	m, err := contextmgr.New(contextmgr.Config{Window: 128_000})
	if err != nil {
		log.Fatal(err)
	}
	var llm llms.Model = fake.NewFakeLLM([]string{"Hello, Ada."})
	llm = winnowlangchain.Model(llm, m)

	history := []llms.MessageContent{llms.TextParts(llms.ChatMessageTypeHuman, "I am Ada.")}
	resp, err := llm.GenerateContent(context.Background(), history, llms.WithTools(winnowlangchain.Definitions(m)))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(resp.Choices[0].Content)
	// Output: Hello, Ada.
}

func ExampleMemory() {
	m, err := contextmgr.New(contextmgr.Config{Window: 128_000})
	if err != nil {
		log.Fatal(err)
	}
	llm := fake.NewFakeLLM([]string{"Hello, Ada."})
	chain := chains.NewConversation(llm, winnowlangchain.Memory(m, memory.WithAIPrefix("Guide")))

	ctx := context.Background()
	if _, err := chains.Run(ctx, chain, "I am Ada."); err != nil {
		log.Fatal(err)
	}
	variables, err := chain.Memory.LoadMemoryVariables(ctx, nil)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(variables["history"])
	// Output:
	// Human: I am Ada.
	// Guide: Hello, Ada.
}

func ExampleAgent() {
	m, err := contextmgr.New(contextmgr.Config{Window: 128_000})
	if err != nil {
		log.Fatal(err)
	}
	llm := fake.NewFakeLLM([]string{"Action: calculator\nAction Input: 6 * 7", "Final Answer: 42"})
	agent := agents.NewOneShotAgent(llm, append(winnowlangchain.Tools(m), tools.Calculator{}))
	executor := agents.NewExecutor(winnowlangchain.Agent(agent, m), agents.WithMaxIterations(200))

	answer, err := chains.Run(context.Background(), executor, "What is six times seven?")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(answer)
	// Output: 42
}

func ExampleHistory() {
	recorder, err := record.New(record.Config{Store: store.InMemory(0)}) // or sqlite.Open
	if err != nil {
		log.Fatal(err)
	}
	ctx := chat.WithScope(context.Background(), chat.Scope{User: "ada", Session: "first"})
	if err := winnowlangchain.History(recorder).AddUserMessage(ctx, "I am Ada."); err != nil {
		log.Fatal(err)
	}

	conversation, err := recorder.Resume(ctx)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(winnowlangchain.Messages(conversation.History()))
	// Output: [{human [I am Ada.]}]
}
