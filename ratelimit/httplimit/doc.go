// Package httplimit puts a [ratelimit.Limiter] in front of an HTTP handler.
//
// [Middleware] charges each request to its client, and answers 429 Too Many
// Requests when the client has run out. [Queue] delays the client's requests
// instead. A handler that writes its own refusals can use the parts alone:
// [ClientKey] names the client in a way that the client cannot choose, and
// [SetHeaders] tells it where it stands.
//
// On the other side, [Transport] keeps an HTTP client within a server's limit.
package httplimit
