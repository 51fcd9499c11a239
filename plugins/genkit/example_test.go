package winnowgenkit_test

import (
	"context"
	"fmt"
	"log"
	"strings"

	"github.com/firebase/genkit/go/ai"
	"github.com/firebase/genkit/go/genkit"

	"github.com/winnow/winnow/chat"
	"github.com/winnow/winnow/contextmgr"
	winnowgenkit "github.com/winnow/winnow/plugins/genkit"
	"github.com/winnow/winnow/record"
	"github.com/winnow/winnow/store"
)

// defineEcho stands in for a provider's model. It repeats the last message.
func defineEcho(g *genkit.Genkit) ai.Model {
	options := &ai.ModelOptions{Supports: &ai.ModelSupports{Multiturn: true, Tools: true}}
	return genkit.DefineModel(g, "example/echo", options, func(_ context.Context, req *ai.ModelRequest, _ ai.ModelStreamCallback) (*ai.ModelResponse, error) {
		return &ai.ModelResponse{Message: ai.NewModelTextMessage(req.Messages[len(req.Messages)-1].Text())}, nil
	})
}

func ExampleMiddleware() {
	ctx := context.Background()
	g := genkit.Init(ctx)
	m, err := contextmgr.New(contextmgr.Config{Window: 4000})
	if err != nil {
		log.Fatal(err)
	}

	var history []*ai.Message
	for range 50 {
		history = append(history, ai.NewUserTextMessage("Go on."), ai.NewModelTextMessage(strings.Repeat("And then more happened. ", 40)))
	}
	resp, err := genkit.Generate(ctx, g, ai.WithModel(defineEcho(g)), ai.WithMessages(history...), ai.WithPrompt("The end."),
		ai.WithTools(winnowgenkit.Tools(m)...),
		ai.WithMiddleware(winnowgenkit.Middleware(m)))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(resp.Text(), len(resp.History()), "messages")
	// Output: The end. 102 messages
}

func ExampleDefineModel() {
	ctx := context.Background()
	g := genkit.Init(ctx)
	m, err := contextmgr.New(contextmgr.Config{Window: 128_000})
	if err != nil {
		log.Fatal(err)
	}
	model, err := winnowgenkit.DefineModel(g, "winnow/echo", defineEcho(g), m)
	if err != nil {
		log.Fatal(err)
	}

	prompt := genkit.DefinePrompt(g, "greet", ai.WithModel(model), ai.WithPrompt("Hello."), ai.WithTools(winnowgenkit.DefineTools(g, m)...))
	resp, err := prompt.Execute(ctx)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(resp.Text())
	// Output: Hello.
}

func ExampleMessages() {
	ctx := chat.WithScope(context.Background(), chat.Scope{User: "ada", Session: "monday"})
	g := genkit.Init(ctx)
	recorder, err := record.New(record.Config{Store: store.InMemory(store.DefaultMemory)})
	if err != nil {
		log.Fatal(err)
	}
	if _, err = genkit.Generate(ctx, g, ai.WithModel(defineEcho(g)), ai.WithPrompt("Hello."), ai.WithMiddleware(winnowgenkit.Middleware(recorder))); err != nil {
		log.Fatal(err)
	}

	conversation, err := recorder.Resume(ctx)
	if err != nil {
		log.Fatal(err)
	}
	history, err := winnowgenkit.Messages(conversation.History())
	if err != nil {
		log.Fatal(err)
	}
	for _, message := range history {
		fmt.Println(message.Role, message.Text())
	}
	// Output:
	// user Hello.
	// model Hello.
}
