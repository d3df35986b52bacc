-- wrk script: searches between random pairs of stations, on random dates.
--   wrk -s search.lua URL -- PAIRS_FILE DATE...
-- Each line of the file is `from=ID&to=ID`.

dofile(os.getenv("BENCH") .. "/order.lua") -- for its summary line

local queries, dates = {}, {}

function init(args)
  for line in io.lines(args[1]) do queries[#queries + 1] = line end
  for index = 2, #args do dates[#dates + 1] = args[index] end
end

function request()
  return "GET /v1/journeys?" .. queries[math.random(#queries)] .. "&date="
    .. dates[math.random(#dates)] .. " HTTP/1.1\r\nHost: bench\r\n\r\n"
end
