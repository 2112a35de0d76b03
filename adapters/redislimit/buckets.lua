-- Charges every bucket of KEYS[1], or none.
--
-- A time is two whole numbers: microseconds, and parts of a microsecond. Lua
-- has only doubles, so the caller keeps every number and sum below 2^53, where
-- they are exact. All are packed as big-endian doubles.
--
--   ARGV[1]  for each limit: the parts in a microsecond, the cost of this
--            request, and the size of the bucket. 0 parts means that the
--            bucket never refills: it counts tokens, and its clock stays at 0.
--   ARGV[2]  'adjust' if the charge cannot be refused: the cost may be negative,
--            and the size is the deepest debt, at which the charge stops.
--            'turn' to have the key's new value added to the reply.
--   the key  for each limit: the time at which the bucket is full
--   reply    for each limit: its debt before this request
local clock = redis.call('TIME')
local micros = clock[1] * 1000000 + clock[2]
local limits, mode, old = ARGV[1], ARGV[2], redis.call('GET', KEYS[1])
local count = #limits / 40
if old and #old ~= 16 * count then
  return redis.error_reply('ERR the key does not hold the state of these limits')
end

local debts, new, charge, owing, forever, last = '', '', true, false, false, 0
for i = 0, count - 1 do
  local parts, cost, costPart, size, sizePart = struct.unpack('>ddddd', limits, 40 * i + 1)
  local now = micros
  if parts == 0 then
    now, parts, forever = 0, 1, true
  end

  local debt, part = 0, 0
  if old then
    debt, part = struct.unpack('>dd', old, 16 * i + 1)
    debt = debt - now
    if debt < 0 then
      debt, part = 0, 0
    end
  end
  debts = debts .. struct.pack('>dd', debt, part)

  debt, part = debt + cost, part + costPart
  if part >= parts then
    debt, part = debt + 1, part - parts
  elseif part < 0 then
    debt, part = debt - 1, part + parts
  end
  if debt < 0 then
    debt, part = 0, 0
  elseif debt > size or debt == size and part > sizePart then
    debt, part, charge = size, sizePart, charge and mode == 'adjust'
  end
  if cost + costPart == 0 then
    charge = false
  elseif charge then
    owing = owing or debt + part > 0
    new = new .. struct.pack('>dd', now + debt, part)
    if now + debt > last then
      last = now + debt
    end
  end
end

if charge and not owing then
  redis.call('DEL', KEYS[1])
elseif charge and forever then
  redis.call('SET', KEYS[1], new)
elseif charge then
  -- The first whole millisecond after the last bucket is full. It goes as text,
  -- since a server is free to print a round double with an exponent.
  local expires = (last - math.fmod(last, 1000)) / 1000 + 1
  redis.call('SET', KEYS[1], new, 'PXAT', string.format('%.0f', expires))
end
if mode == 'turn' then
  return debts .. new
end
return debts
