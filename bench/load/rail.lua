-- wrk script: orders for 1 to 5 new people, on random trains, stops and dates.
--   wrk -s rail.lua URL -- TRAINS_FILE PREFIX PAUSE_MS DATE...
-- Each line of the file is an offer id without its date, then the train's stop ids.

dofile(os.getenv("BENCH") .. "/order.lua") -- for its summary line

local trains, dates, prefix = {}, {}, nil
local serial, second, issued_at = 3800000000, nil, nil
local random = math.random

function init(args)
  for line in io.lines(args[1]) do
    local words = {}
    for word in line:gmatch("%S+") do words[#words + 1] = word end
    trains[#trains + 1] = words
  end
  prefix = args[2]
  local pause = tonumber(args[3])
  if pause > 0 then
    function delay() return pause end
  end
  for index = 4, #args do dates[#dates + 1] = args[index] end
end

local HEAD = "POST /v1/orders HTTP/1.1\r\nHost: bench\r\nContent-Type: application/json\r\n"
  .. "Content-Length: "

function request()
  local now = os.time()
  if now ~= second then second, issued_at = now, os.date("!%Y-%m-%dT%H:%M:%SZ", now) end
  serial = serial + 1
  local digits = string.format("%d", serial)

  local train = trains[random(#trains)]
  local from, to = random(2, #train), random(2, #train - 1)
  if to >= from then to = to + 1 else from, to = to, from end
  local attendees = ""
  for person = 1, random(5) do
    attendees = attendees .. (person > 1 and "," or "")
      .. '{"name":"Li Wei","document":{"type":"passport","number":"'
      .. prefix .. digits .. person .. '"}}'
  end
  local body = '{"form_id":"form-' .. prefix .. "-" .. digits .. '","issued_at":"' .. issued_at
    .. '","secret":"correct-horse-battery","contact":{"name":"Li Wei","phone":"+861' .. digits
    .. '"},"offer":"' .. train[1] .. dates[random(#dates)] .. '","class":"second","from":"'
    .. train[from] .. '","to":"' .. train[to] .. '","attendees":[' .. attendees .. "]}"
  return HEAD .. #body .. "\r\n\r\n" .. body
end
