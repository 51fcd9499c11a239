package record_test

import (
	"context"
	"fmt"
	"log"

	"github.com/winnow/winnow/chat"
	"github.com/winnow/winnow/middleware"
	"github.com/winnow/winnow/record"
	"github.com/winnow/winnow/store"
)

func Example() {
	rec, err := record.New(record.Config{Store: store.InMemory(0)}) // or sqlite.Open, to survive a restart
	if err != nil {
		log.Fatal(err)
	}
	model := middleware.Wrap(func(context.Context, *chat.Request) (*chat.Response, error) {
		return &chat.Response{Message: chat.Assistant("Try Porto.")}, nil
	}, rec)

	ctx := chat.WithScope(context.Background(), chat.Scope{User: "ada", Session: "trip"})
	if _, err := model(ctx, &chat.Request{Messages: []chat.Message{chat.User("Where should I go?")}}); err != nil {
		log.Fatal(err)
	}

	conversation, err := rec.Resume(ctx)
	if err != nil {
		log.Fatal(err)
	}
	for _, m := range conversation.Messages {
		fmt.Println(m.ID, m.Message.Role, m.Message.Text())
	}
	// Output:
	// 1 user Where should I go?
	// 2 assistant Try Porto.
}

func ExampleRecorder_Branch() {
	rec, err := record.New(record.Config{Store: store.InMemory(0)})
	if err != nil {
		log.Fatal(err)
	}
	ctx := chat.WithScope(context.Background(), chat.Scope{User: "ada", Session: "trip"})
	if _, err := rec.Append(ctx, chat.User("Where should I go?"), chat.Assistant("Try Porto.")); err != nil {
		log.Fatal(err)
	}

	if _, err := rec.Branch(ctx, 1); err != nil {
		log.Fatal(err)
	}
	if _, err := rec.Append(ctx, chat.Assistant("Try Lisbon.")); err != nil {
		log.Fatal(err)
	}

	all, err := rec.Messages(ctx)
	if err != nil {
		log.Fatal(err)
	}
	for _, m := range all {
		fmt.Printf("%d after %d: %s\n", m.ID, m.Parent, m.Message.Text())
	}
	// Output:
	// 1 after 0: Where should I go?
	// 2 after 1: Try Porto.
	// 3 after 1: Try Lisbon.
}
