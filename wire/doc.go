// Package wire converts the providers' JSON to and from the types of package chat.
//
//	req, err := wire.Anthropic.DecodeRequest(body)
//	body, err = wire.Anthropic.EncodeRequest(req)
//
// Decoding loses nothing. Fields that chat has no place for travel in the Native
// fields, and parts of an unknown type become opaque parts. Encoding in the same
// format gives the same JSON value back. To keep the very bytes of whatever
// hooks leave alone, use [Format.Parse].
//
// Encoding also takes messages that a hook built, or that came from another
// format, and writes them as the provider accepts them. What only another
// provider can read, such as its signatures, is left out. Encoding does not mend
// a damaged history: [chat.Repair] does.
package wire
