package redislimit

import (
	_ "embed" // for the scripts

	"github.com/redis/go-redis/v9"
)

var (
	//go:embed buckets.lua
	bucketsSource string
	//go:embed cancel.lua
	cancelSource string
	//go:embed quota.lua
	quotaSource string
	//go:embed once.lua
	onceSource string

	bucketsScript = once(bucketsSource)
	cancelScript  = once(cancelSource)
	quotaScript   = once(quotaSource)
	getScript     = once(`return redis.call('GET', KEYS[1]) or ''`) // a Scripter can run only scripts
)

// once returns a script that makes its change once, however often it is sent.
func once(source string) *redis.Script {
	return redis.NewScript("local function run()\n" + source + "\nend\n" + onceSource)
}
