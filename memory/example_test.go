package memory_test

import (
	"context"
	"fmt"
	"strings"

	"github.com/winnow/winnow/chat"
	"github.com/winnow/winnow/memory"
	"github.com/winnow/winnow/middleware"
)

// As a hook, a memory learns from each call, and attaches what is relevant to the next.
func Example() {
	mem, err := memory.New(memory.Config{})
	if err != nil {
		panic(err)
	}
	defer mem.Close()

	model := middleware.Wrap(func(_ context.Context, req *chat.Request) (*chat.Response, error) {
		for _, part := range req.Messages[0].Parts {
			if part.Injected {
				fmt.Println("the model is told of Porto:", strings.Contains(part.Text, "Porto"))
			}
		}
		return &chat.Response{Message: chat.Assistant("I see.")}, nil
	}, mem)

	for i, text := range []string{"I moved to Porto.", "Where do I live?"} {
		ctx := chat.WithScope(context.Background(), chat.Scope{User: "ana", Session: fmt.Sprint("chat ", i)})
		if _, err := model(ctx, &chat.Request{Messages: []chat.Message{chat.User(text)}}); err != nil {
			panic(err)
		}
	}
	// Output: the model is told of Porto: true
}

func ExampleMemory_Remember() {
	mem, _ := memory.New(memory.Config{})
	defer mem.Close()
	ctx := chat.WithScope(context.Background(), chat.Scope{User: "ana"})

	for _, text := range []string{"Is on the free plan", "Is on the Team plan"} {
		if _, err := mem.Remember(ctx, memory.Fact{Text: text, Key: "plan"}); err != nil {
			panic(err)
		}
	}
	recalled, _ := mem.Recall(ctx, "Which plan?")
	for _, hit := range recalled.Hits {
		fmt.Println(hit.Layer, "-", hit.Text)
	}
	// Output: facts - Is on the Team plan
}

func ExampleMemory_Learn() {
	mem, _ := memory.New(memory.Config{})
	defer mem.Close()
	ctx := chat.WithScope(context.Background(), chat.Scope{User: "ana", Session: "monday"})

	learned, _ := mem.Learn(ctx, memory.Interaction{Messages: []chat.Message{
		chat.User("I'm allergic to peanuts. What can I cook?"),
		chat.Assistant("Try a risotto."),
	}})
	for _, item := range learned {
		fmt.Println(item.Layer, "-", item.Text)
	}
	// Output:
	// turns - I'm allergic to peanuts. What can I cook?
	// facts - I'm allergic to peanuts
	// turns - Try a risotto.
}
