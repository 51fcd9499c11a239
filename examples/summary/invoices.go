package main

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/winnow/winnow/chat"
)

const invoices = 90

var readInvoice = chat.Tool{
	Name:        "read_invoice",
	Description: "Read one invoice.",
	Parameters:  json.RawMessage(`{"type":"object","properties":{"number":{"type":"integer"}},"required":["number"]}`),
}

// invoice answers a call of readInvoice with a made-up invoice.
func invoice(call chat.ToolCall) chat.Message {
	var args struct{ Number int }
	if err := json.Unmarshal([]byte(call.Arguments), &args); err != nil || args.Number < 1 || args.Number > invoices {
		return chat.ErrorResult(call, fmt.Errorf("give a number from 1 to %d", invoices))
	}
	var text strings.Builder
	for item := range 8 {
		fmt.Fprintf(&text, "  %d pallets of article %d, delivered to dock %d\n", item+1, args.Number*37+item, item%3+1)
	}
	fmt.Fprintf(&text, "Invoice %d: %d EUR overdue", args.Number, overdue(args.Number))
	return chat.Result(call, text.String())
}

func overdue(number int) int { return number * 53 % 7 * 40 }
