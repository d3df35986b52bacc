-- wrk script: searches between random pairs of stations, on random dates.
--   wrk -s search.lua URL -- journeys|connections PAIRS_FILE DATE...
-- Each line of the file is `from=ID&to=ID`.

dofile(os.getenv("BENCH") .. "/order.lua") -- for its summary line

local queries, dates, start = {}, {}, nil

function init(args)
  start = "GET /v1/" .. args[1] .. "?"
  for line in io.lines(args[2]) do queries[#queries + 1] = line end
  for index = 3, #args do dates[#dates + 1] = args[index] end
end

function request()
  return start .. queries[math.random(#queries)] .. "&date="
    .. dates[math.random(#dates)] .. " HTTP/1.1\r\nHost: bench\r\n\r\n"
end
