package main

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/winnow/winnow/chat"
)

var (
	home        = regexp.MustCompile(`I (?:live in|moved to) (\w+)`)
	destination = regexp.MustCompile(`train (?:from home )?to (\w+)`)
)

// clerk plays the model. Like a real one it knows only what it is sent, so
// without memory it could not tell where Ana lives, or which train is full.
func clerk(messages []chat.Message) chat.Message {
	request, last := messages[1].Text(), messages[len(messages)-1].Text()
	from, to := home.FindStringSubmatch(request), destination.FindStringSubmatch(request)
	switch {
	case from == nil || to == nil:
		return chat.Assistant("Where from, and where to?")
	case len(messages) == 2:
		return chat.Assistant("", chat.ToolCall{Name: "find_trains", Arguments: fmt.Sprintf(`{"from":%q,"to":%q}`, from[1], to[1])})
	case strings.HasPrefix(last, "Booked"):
		return chat.Assistant(fmt.Sprintf("You have a seat from %s to %s.", from[1], to[1]))
	default:
		trains := strings.Fields(messages[3].Text())
		train := trains[0]
		if strings.Contains(request+last, "sold out") {
			train = trains[1]
		}
		return chat.Assistant("", chat.ToolCall{Name: "book_seat", Arguments: fmt.Sprintf(`{"train":%q}`, train)})
	}
}
