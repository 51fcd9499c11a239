// Package record saves conversations as they happen, and resumes them.
//
// A [Recorder] is a hook. Around each model call it saves what is new in the
// caller's original history, and then the reply, under the user and session in
// the context's [chat.Scope]. It may stand anywhere in a chain.
//
// A conversation is a tree of messages. A retry adds nothing, and an edited
// history or a second reply starts a branch. The head is the message that the
// conversation has reached: [Recorder.Resume] returns the path that leads to it.
// The system prompt is kept beside the tree, so it may change on every call.
package record
