-- Charges every bucket of KEYS[1], or none. docs/formats.md describes the key.
--
-- A time is two whole numbers: microseconds, and parts of a microsecond. Lua
-- has only doubles, so the caller keeps every time and sum below 2^53, where
-- they are exact. All are packed as big-endian doubles.
--
--   ARGV[2]  for each limit: its period, the parts in a microsecond and in a
--            token, the cost of this request, the deepest debt that it may leave,
--            and the size. A bucket with a period of 0 never refills: it counts tokens.
--   ARGV[3]  'take' refuses a charge that is too deep, and 'adjust' stops at that
--            depth. 'reset' also drops the backlog, and the buckets of other limits.
--   ARGV[4]  the tokens of this request, and the microseconds that it may wait
--   KEYS[3]  the client's key of version 1, if it is on this server. Otherwise:
--   ARGV[5]  '=' and its value, or 'unread', or 'unreachable'
--   reply    the time until the last turn, and each limit's debt, before this
--            request. If it was given a later turn, what cancel.lua needs follows.
--            The reply is empty if the key of version 1 must be read first.
local clock = redis.call('TIME')
local micros = clock[1] * 1000000 + clock[2]
local request, mode, old = ARGV[2], ARGV[3], redis.call('GET', KEYS[1])
local damaged = 'the key does not hold the state of token buckets'

-- owe raises the debt of b so that it is full no sooner than a stored time.
local function owe(b, time, part)
  assert(time >= 0 and time < 2 ^ 53 and part >= 0 and part < b.parts, damaged)
  if time - b.now >= b.debt then
    b.debt, b.part = time - b.now, part
  end
end

local function bucket(text, at)
  local period, parts, token = struct.unpack('>ddd', text, at)
  local now = period > 0 and micros or 0
  return {period = period, parts = parts, token = token, now = now, debt = 0, part = 0, newDebt = false, newPart = 0}
end

local buckets, paired, stored, keepUntil = {}, {}, {}, -1
local backlog, reserved, padded = 0, 0, 0 -- the first is the time until the last turn
for i = 1, #request / 72 do
  buckets[i] = bucket(request, 72 * i - 71)
end
if old then
  assert(#old % 40 == 8 or #old % 40 == 32, damaged)
  keepUntil = struct.unpack('>d', old)
  if #old % 40 == 32 and mode ~= 'reset' and struct.unpack('>d', old, #old - 23) > micros then
    backlog, reserved, padded = struct.unpack('>ddd', old, #old - 23)
    backlog = backlog - micros
  end
  for i = 1, #old / 40 do
    local b = buckets[i]
    local period, parts, token, time, part = struct.unpack('>ddddd', old, 40 * i - 31)
    if b and b.period == period and b.parts == parts and b.token == token then
      paired[i] = true
    else
      b = bucket(old, 40 * i - 31)
      stored[#stored + 1] = b
    end
    owe(b, time, part)
  end
end

-- The limits may have changed. Lua builds these functions anew for each call that
-- reaches them, so the usual one does not.
local converted = false
if #stored > 0 or backlog > 0 then
  -- distance is 0 between equal limits, and otherwise the ratio of their periods.
  local function distance(a, b)
    if a.period == b.period then
      return (a.parts == b.parts and a.token == b.token) and 0 or 1
    end
    local p, q = a.period > 0 and a.period or 2 ^ 64, b.period > 0 and b.period or 2 ^ 64
    return math.max(p / q, q / p)
  end

  -- convert returns the debt in b, rounded up, of the tokens that from lacks after a wait.
  local function convert(from, b, wait)
    local owed = math.max(0, (from.debt - (from.period > 0 and wait or 0)) * from.parts + from.part)
    local rest = math.fmod(owed, from.token)
    owed = math.ceil((owed - rest) / from.token * b.token + math.ceil(rest * b.token / from.token))
    owed = math.min(owed, (b.period == 0 and 2 ^ 52 or 100 * 365 * 86400e6) * b.parts)
    local part = math.fmod(owed, b.parts)
    return math.ceil((owed - part) / b.parts), part
  end

  -- carry gives b the debt of from. At the last turn, b lacks no less than from would.
  local wasPadded = padded == 1
  local function carry(from, b)
    converted, b.debt, b.part = true, convert(from, b, 0)
    local held, part = convert(from, b, backlog)
    held = held + (b.period > 0 and backlog or 0)
    if backlog > 0 and (wasPadded or held > b.debt) then
      b.debt, b.part, padded = held, part, 1
    end
  end

  -- Each bucket continues the nearest stored one, as in Keyed.SetLimits.
  for pass = 1, 3 do
    for i = 1, #buckets do
      local b, nearest, least = buckets[i], nil, pass < 3 and pass - 1 or math.huge
      for j = paired[i] and 0 or #stored, 1, -1 do
        local d = distance(stored[j], b)
        if d <= least then
          nearest, least = j, d
        end
      end
      if nearest then
        local from = table.remove(stored, nearest)
        paired[i], b.debt, b.part = true, from.debt, from.part
        if least > 0 then
          carry(from, b)
        end
      end
    end
  end

  for i = 1, backlog > 0 and #buckets or 0 do
    if not paired[i] then -- a new limit starts full at the last turn
      carry({period = 0, parts = 1, token = 1, debt = 0, part = 0}, buckets[i])
    end
  end
end

local function fullAt(b)
  return b.period == 0 and b.debt > 0 and math.huge or b.now + b.debt
end

-- The key takes over the debts of version 1, and outlives them so as to do it once.
if keepUntil < 0 and ARGV[5] ~= 'unreachable' then
  local v1
  if KEYS[3] then
    v1, keepUntil = redis.call('GET', KEYS[3]) or '', 0
  elseif ARGV[5] == 'unread' then
    return ''
  else -- reading it took two round trips, so keep the answer for a minute
    v1, keepUntil = string.sub(ARGV[5], 2), micros + 60e6
  end
  assert(#v1 == 0 or #v1 == 16 * #buckets, damaged)
  for i = 1, #v1 / 16 do
    owe(buckets[i], struct.unpack('>dd', v1, 16 * i - 15))
    converted, keepUntil = true, math.max(keepUntil, fullAt(buckets[i]))
  end
end

local tokens, longest = struct.unpack('>dd', ARGV[4])
local reply, charge, wait = struct.pack('>d', backlog), mode ~= 'take' or backlog <= longest, backlog
local later = backlog > 0 -- the turn of this request is not now
for i = 1, #buckets do
  local b = buckets[i]
  local cost, costPart, most, mostPart, size, sizePart = struct.unpack('>dddddd', request, 72 * i - 47)
  reply = reply .. struct.pack('>dd', b.debt, b.part)

  local debt, part = b.debt + cost, b.part + costPart
  if part >= b.parts then
    debt, part = debt + 1, part - b.parts
  elseif part < 0 then
    debt, part = debt - 1, part + b.parts
  end
  if tokens < 0 then
    -- A refund frees none of the reserved tokens: at the last turn, the bucket still
    -- lacks them or is empty.
    local least = math.ceil(math.min(reserved * b.token / b.parts, size + sizePart / b.parts))
    least = least + (b.period > 0 and backlog or 0)
    if debt < least then
      debt, part = math.min(least, b.debt), b.debt < least and b.part or 0
    end
  elseif debt > most or debt == most and part > mostPart then
    debt, part, charge = most, mostPart, charge and mode ~= 'take'
  end
  b.newDebt, b.newPart = debt, part
  if charge and (debt > size or debt == size and part > sizePart) then
    b.wait = debt - size - (part < sizePart and 1 or 0) -- rounded down
    wait, later = math.max(wait, b.wait), true
  end
end
if tokens == 0 or not (charge or converted) then
  return reply
end

-- A reservation is charged as of its turn. A bucket that would be full before then
-- must not gain the tokens back before they are used.
local booked = charge and mode == 'take' and later
for i = 1, booked and #buckets or 0 do
  local b = buckets[i]
  if b.period > 0 and b.debt < wait and b.wait ~= wait then
    local cost, costPart = struct.unpack('>dd', request, 72 * i - 47)
    b.newDebt, b.newPart, padded = wait + cost, costPart, 1
  end
end
if booked then
  backlog, reserved = wait, reserved + tokens
end

-- A bucket that no limit continues is kept while it is in debt, for the servers
-- that still have its limit.
for j = 1, mode == 'reset' and 0 or #stored do
  if stored[j].debt > 0 then
    buckets[#buckets + 1] = stored[j]
  end
end
local new, last, needed = struct.pack('>d', keepUntil), keepUntil, keepUntil > micros
for i = 1, #buckets do
  local b = buckets[i]
  if charge and b.newDebt then
    b.debt, b.part = b.newDebt, b.newPart
  end
  new = new .. struct.pack('>ddddd', b.period, b.parts, b.token, b.now + b.debt, b.part)
  last, needed = math.max(last, fullAt(b)), needed or b.debt + b.part > 0
end
if backlog > 0 or booked then
  new, last, needed = new .. struct.pack('>ddd', micros + backlog, reserved, padded), math.max(last, micros + backlog), true
end
if not needed then
  redis.call('DEL', KEYS[1])
elseif last == math.huge then
  redis.call('SET', KEYS[1], new)
else
  -- The first whole millisecond after the last bucket is full. It goes as text,
  -- since a server is free to print a round double with an exponent.
  local expires = (last - math.fmod(last, 1000)) / 1000 + 1
  redis.call('SET', KEYS[1], new, 'PXAT', string.format('%.0f', expires))
end
return reply .. (booked and redis.sha1hex(new) .. (old or '') or ''), charge
