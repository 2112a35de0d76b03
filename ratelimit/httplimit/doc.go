// Package httplimit puts a [ratelimit.Limiter] in front of an HTTP handler.
//
// [Middleware] charges each request to its client, and answers 429 Too Many
// Requests when the client has run out. A handler that writes its own refusals
// can use the two halves alone: [ClientKey] names the client in a way that the
// client cannot choose, and [SetHeaders] tells it where it stands.
package httplimit
