-- Charges the quota in KEYS[1], if it has enough left. All numbers are whole,
-- below 2^53, and packed as big-endian doubles. Times are Unix seconds.
--
--   ARGV[2]  the tokens that must be left, the charge, the count, and the most
--            that a key can have used
--   ARGV[3]  the calendar: a time, and the ends of the periods that follow it
--   the key  the end of its period, and the tokens used
--   reply    the clock in microseconds, the end of the period, and the tokens
--            used before this request. An end of 0 means that the calendar does
--            not cover the clock, and that nothing was done.
local clock = redis.call('TIME')
local now = tonumber(clock[1])
local need, charge, count, most = struct.unpack('>dddd', ARGV[2])
local calendar, old = ARGV[3], redis.call('GET', KEYS[1])

local ends, used = 0, 0
if old then
  if #old == 16 then
    ends, used = struct.unpack('>dd', old)
  end
  if not (ends > 0 and ends < 2 ^ 43 and used > 0 and used <= most) then
    return redis.error_reply('ERR the key does not hold the state of a quota')
  end
end
if ends <= now then
  ends, used = 0, 0
  for at = 9, #calendar, 8 do
    local from, to = struct.unpack('>dd', calendar, at - 8)
    if from <= now and now < to then
      ends = to
    end
  end
end

local changed = ends > 0 and charge ~= 0 and (need == 0 or used + need <= count)
if changed then
  if used + charge > 0 then
    local new = struct.pack('>dd', ends, math.min(used + charge, most))
    redis.call('SET', KEYS[1], new, 'EXAT', string.format('%.0f', ends))
  else
    redis.call('DEL', KEYS[1])
  end
end
return struct.pack('>ddd', now * 1000000 + clock[2], ends, used), changed
