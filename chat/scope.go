package chat

import "context"

// Scope says who is talking. Every field is optional. Whatever Winnow stores
// for one User is out of reach of every other.
type Scope struct {
	User    string `json:"user,omitempty"`
	Session string `json:"session,omitempty"`
	Agent   string `json:"agent,omitempty"`
}

type scopeKey struct{}

// WithScope returns a context that carries scope, in place of any earlier one.
func WithScope(ctx context.Context, scope Scope) context.Context {
	return context.WithValue(ctx, scopeKey{}, scope)
}

// ScopeFrom returns the scope that ctx carries, or the zero Scope.
func ScopeFrom(ctx context.Context) Scope {
	scope, _ := ctx.Value(scopeKey{}).(Scope)
	return scope
}
