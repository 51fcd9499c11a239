package middleware_test

import (
	"context"
	"fmt"
	"log"

	"github.com/winnow/winnow/chat"
	"github.com/winnow/winnow/middleware"
)

func ExampleCall() {
	polite := middleware.BeforeFunc(func(_ context.Context, req *chat.Request) (*chat.Request, error) {
		return req.Derive(append([]chat.Message{chat.System("Be polite.")}, req.Messages...)), nil
	})
	audit := middleware.AfterFunc(func(_ context.Context, sent *chat.Request, _ *chat.Response) error {
		fmt.Println("sent", len(sent.Messages), "messages for", len(sent.Original().Messages))
		return nil
	})
	model := func(context.Context, *chat.Request) (*chat.Response, error) {
		return &chat.Response{Message: chat.Assistant("Good morning.")}, nil
	}

	req := &chat.Request{Messages: []chat.Message{chat.User("Hi")}}
	resp, err := middleware.Call(context.Background(), middleware.Chain(polite, audit), req, model)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(resp.Message.Text())
	// Output:
	// sent 2 messages for 1
	// Good morning.
}
