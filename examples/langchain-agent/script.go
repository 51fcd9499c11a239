package main

import (
	"fmt"
	"regexp"
	"strconv"

	"github.com/winnow/winnow/chat"
)

var (
	dayPattern  = regexp.MustCompile(`Observation: Log of day (\d+)`)
	lostPattern = regexp.MustCompile(`(Parcel \d+) is reported lost`)
)

// clerk plays the model offline. It knows only what the prompt shows it.
func clerk(messages []chat.Message) chat.Message {
	prompt := messages[0].Text()
	lost := lostPattern.FindStringSubmatch(prompt)
	if lost == nil {
		day := 0
		for _, seen := range dayPattern.FindAllStringSubmatch(prompt, -1) {
			day, _ = strconv.Atoi(seen[1]) // digits, by the pattern
		}
		return chat.Assistant(fmt.Sprint("Thought: Nothing is lost so far.\nAction: read_log\nAction Input: ", day+1))
	}
	if signed := regexp.MustCompile(lost[1] + ` arrived and was signed for by (\w+)`).FindStringSubmatch(prompt); signed != nil {
		return chat.Assistant("Final Answer: " + lost[1] + " was signed for by " + signed[1] + ".")
	}
	return chat.Assistant("Thought: That day is out of view.\nAction: recall\nAction Input: " + lost[1])
}
