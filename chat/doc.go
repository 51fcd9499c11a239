// Package chat holds the words that the rest of Winnow shares: messages and
// their parts, requests and responses, rounds, scopes, reports and events.
//
// Messages are values that share their parts. Treat every message that you did
// not build as read-only: to change one, copy it and give it a new Parts slice.
package chat
