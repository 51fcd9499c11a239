package main

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/winnow/winnow/chat"
)

var (
	cabinPattern = regexp.MustCompile(`cabin is ([A-Z]-\d+)`)
	portPattern  = regexp.MustCompile(`a day in (\w+)`)
	sights       = []string{"fish market", "old town", "cathedral", "maritime museum", "botanical garden", "city walls", "lighthouse", "harbour front"}
)

// guide plays the model offline. It knows only what the prompt shows it.
func guide(messages []chat.Message) chat.Message {
	prompt := messages[0].Text()
	question := prompt[strings.LastIndex(prompt, "Human:"):]
	if port := portPattern.FindStringSubmatch(question); port != nil {
		var plan strings.Builder
		for i, sight := range sights {
			fmt.Fprintf(&plan, "At %d:00, walk to the %s of %s, and stay for most of an hour.\n", 9+i, sight, port[1])
		}
		return chat.Assistant(plan.String())
	}
	if cabin := cabinPattern.FindStringSubmatch(prompt); cabin != nil {
		return chat.Assistant("You are in cabin " + cabin[1] + ".")
	}
	return chat.Assistant("Tell me more.")
}
