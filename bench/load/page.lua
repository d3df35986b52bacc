-- wrk script: every request is for the buyer's first page, as a browser asks for it.

dofile(os.getenv("BENCH") .. "/order.lua") -- for its summary line

local page

function init()
  page = wrk.format("GET", "/", { ["Accept-Encoding"] = "gzip" })
end

function request()
  return page
end
