package redislimit

import (
	_ "embed" // for the scripts

	"github.com/redis/go-redis/v9"
)

var (
	//go:embed buckets.lua
	bucketsSource string
	//go:embed quota.lua
	quotaSource string

	bucketsScript = redis.NewScript(bucketsSource)
	quotaScript   = redis.NewScript(quotaSource)

	// These two are scripts because a redis.Scripter can run nothing else.
	deleteScript = redis.NewScript(`redis.call('DEL', KEYS[1]) return ''`)
	swapScript   = redis.NewScript(`
		if redis.call('GET', KEYS[1]) == ARGV[1] then
		  redis.call('SET', KEYS[1], ARGV[2], 'KEEPTTL')
		end
		return ''`)
)
