package main

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/winnow/winnow/chat"
)

var (
	notesLine   = regexp.MustCompile(`Invoices 1 to (\d+) are read, with (\d+) EUR overdue`)
	invoiceLine = regexp.MustCompile(`Invoice (\d+): (\d+) EUR overdue`)
)

// script plays both models. Like a real one, it knows only what it is sent: it
// starts from the summary, and adds the invoices that it can see after that.
func script(messages []chat.Message) chat.Message {
	var seen strings.Builder
	for _, m := range messages {
		seen.WriteString(m.Text() + "\n")
	}
	read, total := 0, 0
	if notes := notesLine.FindStringSubmatch(seen.String()); notes != nil {
		read, total = number(notes[1]), number(notes[2])
	}
	amounts := map[int]int{}
	for _, line := range invoiceLine.FindAllStringSubmatch(seen.String(), -1) {
		amounts[number(line[1])] = number(line[2])
	}
	for amount, ok := amounts[read+1]; ok; amount, ok = amounts[read+1] {
		read, total = read+1, total+amount
	}
	if summarising := messages[0].Role == chat.RoleSystem; summarising || read == invoices {
		return chat.Assistant(fmt.Sprintf("Invoices 1 to %d are read, with %d EUR overdue.", read, total))
	}
	return chat.Assistant("", chat.ToolCall{Name: readInvoice.Name, Arguments: fmt.Sprintf(`{"number":%d}`, read+1)})
}

func number(digits string) int {
	n, _ := strconv.Atoi(digits) // the patterns match only digits
	return n
}
