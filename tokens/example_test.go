package tokens_test

import (
	"fmt"

	"github.com/winnow/winnow/chat"
	"github.com/winnow/winnow/tokens"
)

func Example() {
	const text = `{"id":"ord_7f3a","total":129.95}`
	fmt.Println("exact:", tokens.O200k().Count(text))
	fmt.Println("estimate:", tokens.Estimator{}.Count(text))
	// Output:
	// exact: 16
	// estimate: 8
}

func ExampleRequest() {
	req := &chat.Request{Messages: []chat.Message{
		chat.System("You are terse."),
		chat.User("What is a token?"),
	}}
	fmt.Println(tokens.Request(tokens.O200k(), req))
	// Output: 17
}
