std = "luajit"
read_globals = { "wrk", "redis", "KEYS", "ARGV" }
globals = { "setup", "init", "delay", "request", "response", "done", "thread_id" }
