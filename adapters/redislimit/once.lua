-- Makes a script safe to send twice. The script is the function run, which
-- returns its reply, and whether it changed anything.
--
--   KEYS[2]  the sender's receipt: the number and reply of its last change
--   ARGV[1]  the number of this call, in 8 bytes. A sender makes one call at a
--            time, so nobody waits for the reply to an earlier number.
local receipt = redis.call('GET', KEYS[2])
if receipt and struct.unpack('>d', receipt) >= struct.unpack('>d', ARGV[1]) then
  return string.sub(receipt, 9)
end
local reply, changed = run()
if changed then
  redis.call('SET', KEYS[2], ARGV[1] .. reply, 'EX', '120') -- twice resendTimeout
end
return reply
