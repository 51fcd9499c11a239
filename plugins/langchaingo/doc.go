// Package winnowlangchain runs Winnow's hooks in langchaingo programs.
//
// Wrap the one piece that still sees the conversation as separate messages:
//
//   - [Model], for your own calls to GenerateContent and for the OpenAI
//     functions agent;
//   - [Agent], for the MRKL and conversational agents;
//   - [Memory], for a chain such as chains.NewConversation.
//
// Chains and text agents flatten everything into one string before the model
// is called, which is too late for Model to manage it.
//
// [Tools] and [Definitions] offer the hooks' tools, such as recall. The names
// that begin with Chat convert langchaingo's types to Winnow's.
package winnowlangchain
