package main

import (
	"context"
	"fmt"
	"regexp"
	"strings"

	"github.com/winnow/winnow/chat"
)

const instructions = "You study Go's standard library with the tools provided. Make one tool call at a time."

var packages = strings.Fields(`bufio bytes context errors flag io log path sort strings time regexp
	slices maps embed expvar hash iter image sync`)

var task = "Survey these packages: " + strings.Join(packages, ", ") + ". For each, find its package comment, " +
	"read from there, and list its exported functions. Then tell me the size of bufio's default buffer."

var (
	searchHit  = regexp.MustCompile(`([\w/]+\.go):(\d+):`)
	bufferSize = regexp.MustCompile(`defaultBufSize = (\d+)`)
)

// scriptedModel plays the model. It follows a fixed plan but, like a real one,
// knows nothing of the library except what its view shows.
func scriptedModel() chat.Model {
	step := 0
	return func(_ context.Context, view *chat.Request) (*chat.Response, error) {
		reply := play(step, view.Messages[len(view.Messages)-1].Text())
		step++
		return &chat.Response{Message: reply, Synthetic: true}, nil
	}
}

// play returns the reply for a step, given the newest message that the model sees.
func play(step int, seen string) chat.Message {
	call := func(text, tool, format string, args ...any) chat.Message {
		return chat.Assistant(text, chat.ToolCall{ID: fmt.Sprint("call_", step+1), Name: tool, Arguments: fmt.Sprintf(format, args...)})
	}
	const stepsPerPackage = 3
	switch survey := stepsPerPackage * len(packages); {
	case step == survey:
		return call("I read bufio long ago.", "recall", `{"query":"defaultBufSize"}`)
	case step > survey:
		if size := bufferSize.FindStringSubmatch(seen); size != nil {
			return chat.Assistant("The survey is done. The default buffer in bufio holds " + size[1] + " bytes.")
		}
		return chat.Assistant("The survey is done, but I could not find the size of bufio's buffer.")
	}

	pkg := packages[step/stepsPerPackage]
	switch hit := searchHit.FindStringSubmatch(seen); {
	case step%stepsPerPackage == 0:
		return call("Next is "+pkg+".", "search", `{"package":%q,"pattern":"^(// )?Package %s"}`, pkg, pkg)
	case step%stepsPerPackage == 1 && hit != nil:
		return call("", "read", `{"file":%q,"line":%s}`, hit[1], hit[2])
	}
	return call("", "search", `{"package":%q,"pattern":"^func [A-Z]"}`, pkg)
}
