// Package winnowgenkit runs Winnow's hooks around Genkit's model calls.
//
//	resp, err := genkit.Generate(ctx, g, ai.WithPrompt("..."), ai.WithMiddleware(winnowgenkit.Middleware(m)))
//
// [Middleware] serves Generate, flows and Prompt.Execute. [DefineModel] builds
// the hook into a model, for prompts and as a default. [Tools] offers the
// hook's tools, such as recall.
//
// The other way round, [ChatModel] and [ChatEmbedder] let Winnow use Genkit's
// models for summaries and memory. [ChatMessages] and [Messages] convert histories,
// and, unlike Genkit's own JSON, lose nothing that a provider needs.
package winnowgenkit
