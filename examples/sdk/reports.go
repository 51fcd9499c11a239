package main

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/winnow/winnow/chat"
)

const (
	nights   = 25
	badNight = 4
	noMore   = "There are no more reports."
)

var reportTool = chat.Tool{
	Name:        "read_report",
	Description: "Returns one night's test report.",
	Parameters:  json.RawMessage(`{"type":"object","properties":{"night":{"type":"integer"}},"required":["night"]}`),
}

// report makes up the report that the arguments ask for.
func report(arguments string) string {
	var args struct{ Night int }
	if err := json.Unmarshal([]byte(arguments), &args); err != nil || args.Night < 1 {
		return `Give a night from 1 on, as in {"night": 1}.`
	}
	if args.Night > nights {
		return noMore
	}
	var b strings.Builder
	fmt.Fprintf(&b, "Report of night %d\n", args.Night)
	for i := range 30 {
		if args.Night == badNight && i == 17 {
			fmt.Fprintf(&b, "--- FAIL: TestRefund on night %d: got 41, want 42\n", args.Night)
		}
		fmt.Fprintf(&b, "--- PASS: TestCheckout%d (%d ms)\n", i, (i*37+args.Night*101)%900)
	}
	return b.String()
}
