package main

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/winnow/winnow/chat"
)

var railTools = []chat.Tool{{
	Name:        "find_trains",
	Description: "List today's trains between two cities.",
	Parameters:  json.RawMessage(`{"type":"object","properties":{"from":{"type":"string"},"to":{"type":"string"}},"required":["from","to"]}`),
}, {
	Name:        "book_seat",
	Description: "Book a seat on a train.",
	Parameters:  json.RawMessage(`{"type":"object","properties":{"train":{"type":"string"}},"required":["train"]}`),
}}

// runRailTool plays a railway whose early train to Coimbra is full.
func runRailTool(call chat.ToolCall) chat.Message {
	var args struct{ From, To, Train string }
	if err := json.Unmarshal([]byte(call.Arguments), &args); err != nil {
		return chat.ErrorResult(call, err)
	}
	switch {
	case call.Name == "find_trains":
		return chat.Result(call, fmt.Sprintf("%[1]s-%[2]s-0800 %[1]s-%[2]s-1100", args.From, args.To))
	case call.Name != "book_seat":
		return chat.ErrorResult(call, fmt.Errorf("there is no tool %q", call.Name))
	case args.Train == "Porto-Coimbra-0800":
		return chat.ErrorResult(call, errors.New("the train is sold out"))
	}
	return chat.Result(call, "Booked "+args.Train)
}
