// Package memory keeps what outlives a conversation, for each user: the turns
// that were said, an episode for each finished conversation, facts, and the
// procedures that worked.
//
// It needs no model. The raw turns are the truth, cautious rules derive the
// rest, and search runs in the process. An embedder, an [Extractor] and a
// summarising model are optional, and work in the background.
//
// A [Memory] is a hook. Put it before the context manager, and say who is
// talking with [chat.WithScope]:
//
//	mem, err := memory.New(memory.Config{Store: db})
//	hook := middleware.Chain(mem, manager)
//	ctx = chat.WithScope(ctx, chat.Scope{User: "ana", Session: "trip"})
//
// Its other methods also act for the user in their context, and return
// [ErrNoUser] without one.
package memory
