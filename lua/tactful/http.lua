-- HTTP/1.0 on a Unix socket: the body ends when the connection does, so there are no chunks to parse.
local M = {}

--- The fault when a daemon that is making way for a newer one has done nothing with the request.
M.TRY_AGAIN = "it is restarting"

--- Posts JSON, and gives each line of the answer to `on_line`. Both callbacks run on the main loop.
---@param socket string
---@param path string
---@param body table
---@param timeout integer Milliseconds until the first line.
---@param on_line fun(line: table)
---@param on_end fun(fault?: string)
function M.post(socket, path, body, timeout, on_line, on_end)
  local json = vim.json.encode(body)
  local pipe, timer = assert(vim.uv.new_pipe()), assert(vim.uv.new_timer())
  local pieces, in_body, is_turned_away = {}, false, false

  local function end_line()
    local line = table.concat(pieces)
    pieces = {}
    if not in_body then
      is_turned_away = is_turned_away or line:find("^HTTP/1%.%d 503") ~= nil
      in_body = line == "\r"
      return
    end
    local ok, decoded = pcall(vim.json.decode, line, { luanil = { object = true } })
    if ok and type(decoded) == "table" and not is_turned_away then
      timer:stop()
      vim.schedule_wrap(on_line)(decoded)
    end
  end

  ---@param fault? string
  local function close(fault)
    if pipe:is_closing() then
      return
    end
    end_line()
    pipe:close()
    timer:close()
    vim.schedule_wrap(on_end)(is_turned_away and M.TRY_AGAIN or fault)
  end

  local function receive(fault, data)
    if not data then
      return close(fault)
    end
    for piece, newline in data:gmatch("([^\n]*)(\n?)") do
      table.insert(pieces, piece)
      if newline ~= "" then
        end_line()
      end
    end
  end

  -- The loop's clock stands still while the editor is busy, and would make the timeout come early.
  vim.uv.update_time()
  timer:start(timeout, 0, function()
    close("it does not answer")
  end)
  pipe:connect(socket, function(fault)
    if fault then
      return close(fault)
    end
    pipe:read_start(receive)
    local head = "POST %s HTTP/1.0\r\nHost: tactful\r\nX-Tactful-Caller: pid=%d\r\nContent-Length: %d\r\n\r\n"
    pipe:write({ head:format(path, vim.uv.os_getpid(), #json), json })
  end)
end

return M
