#!/bin/sh
# Waits until its input closes, which also happens when the test process is killed. Then it ends the
# servers that have left their ids in the folder $1, and removes that.
folder=$1
read -r _

for file in "$folder"/*.group; do
    [ -f "$file" ] && kill -s KILL -- "-$(cat "$file")"
done

# PostgreSQL ends its own children and frees its shared memory.
for file in "$folder"/*/postmaster.pid; do
    [ -f "$file" ] || continue
    postmaster=$(head -n 1 "$file")
    kill -s QUIT "$postmaster" || continue
    kill -s CONT "$postmaster"
    tries=1000
    while [ -f "$file" ] && [ $((tries -= 1)) -gt 0 ]; do sleep 0.02; done
done

# A program that was still making files stops once they go.
rm -rf "$folder" || { sleep 2 && rm -rf "$folder"; }
