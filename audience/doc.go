// Package audience gives one agent of many only what concerns it.
//
// A team shares one history, in which each message has a [chat.Sender]. A
// [Filter] is a hook that turns it into one agent's view: the agent's own
// prompt, messages and tool rounds, and whatever [DefaultRule] says was
// addressed to it. What other agents say arrives in the user role under their
// names, without their tool calls. The history itself is never changed.
//
// Each message is judged alone, so a view only grows at its end and the
// provider's cache keeps working. Put the filter first in a chain:
//
//	middleware.Chain(filter, manager)
package audience
