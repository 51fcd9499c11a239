// Package middleware defines the hooks that run around a model call, and the
// one sequence in which every adapter runs them.
//
// In a loop of your own, [Call] does all of it:
//
//	resp, err := middleware.Call(ctx, hook, req, model)
package middleware
