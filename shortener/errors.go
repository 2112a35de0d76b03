package shortener

import (
	"errors"
	"fmt"

	"github.com/sysalgo/sysalgo/internal/frame"
	"github.com/sysalgo/sysalgo/ratelimit"
)

var (
	// ErrInvalid means that a request is refused. The error that wraps it gives the
	// cause, and may be shown to the user. It quotes the user's text, so escape it.
	ErrInvalid = errors.New("shortener: invalid request")
	// ErrGone means that a link has expired or has been revoked.
	ErrGone = errors.New("shortener: link has expired or been revoked")
	// ErrCorrupt means that a store holds damaged data. The error that wraps it
	// says where.
	ErrCorrupt = frame.ErrCorrupt
)

type noJSON = frame.NoJSON

// A LimitError means that a client is over its rate limit. It is returned as
// a pointer.
type LimitError struct {
	Decision ratelimit.Decision
}

// Error says how long to wait.
func (e *LimitError) Error() string {
	if e.Decision.RetryAfter == ratelimit.Never {
		return "shortener: too many requests, and the allowance does not refill"
	}
	return fmt.Sprintf("shortener: too many requests; try again in %v", e.Decision.RetryAfter)
}

func invalid(cause error) error { return fmt.Errorf("%w: %w", ErrInvalid, cause) }
