// Package tokens measures text, messages and requests in tokens.
//
// [O200k] and [CL100k] count exactly as OpenAI's encodings do, in time that is
// near-linear on any input, and never use the network. [Estimator] needs no
// vocabulary. Any other tokenizer fits behind [Counter].
//
// [Request], [Message], [Part] and [Tools] size the types of package chat with
// a Counter. They add what frames a message, and price an image as an image.
package tokens
