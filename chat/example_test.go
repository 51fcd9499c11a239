package chat_test

import (
	"fmt"

	"github.com/winnow/winnow/chat"
)

func ExampleRepair() {
	history := []chat.Message{
		chat.User("What is in the folder?"),
		chat.Assistant("", chat.ToolCall{ID: "1", Name: "ls", Arguments: "{}"}),
		chat.User("Are you still there?"), // the process died before the tool answered
	}
	repaired, problems := chat.Repair(history)
	fmt.Println(problems[0])
	fmt.Println(repaired[2].Role, "-", repaired[2].Text())
	// Output:
	// message 1: tool call without its result
	// tool - no result was recorded for this call
}

func ExampleExchanges() {
	weather := chat.ToolCall{Name: "weather", Arguments: `{"city":"Porto"}`} // Gemini gives no ids
	history := []chat.Message{chat.User("Do I need a coat?"), chat.Assistant("", weather), chat.Result(weather, "9 °C")}
	for _, e := range chat.Exchanges(history) {
		fmt.Println(e.Call.Name, e.Call.Arguments, "->", e.Result.Text())
	}
	// Output: weather {"city":"Porto"} -> 9 °C
}
