-- Undoes a reservation in KEYS[1], unless its turn has passed or the key has changed.
--
--   ARGV[2]  the SHA-1 in hex of the value that it left, and then the value before
local clock, value, before = redis.call('TIME'), redis.call('GET', KEYS[1]), string.sub(ARGV[2], 41)
if not value or redis.sha1hex(value) ~= string.sub(ARGV[2], 1, 40) then
  return ''
elseif struct.unpack('>d', value, #value - 23) < clock[1] * 1000000 + clock[2] then
  return ''
elseif before == '' then
  redis.call('DEL', KEYS[1])
else
  redis.call('SET', KEYS[1], before, 'KEEPTTL')
end
return '', true
