-- Git for the `condition` of a Lua rule. The daemon runs it, as it does its own. Callbacks run on the main loop.
local M = {}

---@param cwd string
---@param args string[]
---@param callback fun(ok: boolean, lines: string[], stderr: string)
local function ask_daemon(cwd, args, callback)
  require("tactful").ensure_setup()
  local link = require("tactful.link")
  local body = { cwd = vim.fn.fnamemodify(cwd or ".", ":p"), args = vim.tbl_map(tostring, args) }
  link.queue({
    path = link.route("git"),
    body = function()
      return body
    end,
    slow = true,
    callback = function(fault, result)
      if fault then
        return callback(false, {}, fault)
      end
      callback(result.code == 0, vim.split(result.stdout, "\r?\n", { trimempty = true }), result.stderr)
    end,
  })
end

--- It may be called from a callback in which the editor's API is closed.
---@type fun(cwd: string, args: string[], callback: fun(ok: boolean, lines: string[], stderr: string))
M.run = vim.schedule_wrap(ask_daemon)

---@param cwd string
---@param args string[]
---@param callback fun(line?: string) Nil if git failed or printed nothing.
local function first_line(cwd, args, callback)
  M.run(cwd, args, function(ok, lines)
    callback(ok and lines[1] or nil)
  end)
end

---@param cwd string
---@param callback fun(is_repo: boolean)
function M.is_repo(cwd, callback)
  first_line(cwd, { "rev-parse", "--is-inside-work-tree" }, function(line)
    callback(line == "true")
  end)
end

---@param cwd string
---@param callback fun(branch?: string) Nil on a detached HEAD, or outside a repository.
function M.branch(cwd, callback)
  first_line(cwd, { "branch", "--show-current" }, callback)
end

---@param cwd string
---@param callback fun(lines?: string[]) One line of `status --porcelain` for each change.
function M.status(cwd, callback)
  M.run(cwd, { "status", "--porcelain" }, function(ok, lines)
    callback(ok and lines or nil)
  end)
end

---@param cwd string
---@param callback fun(counts?: { ahead: integer, behind: integer }) Nil without an upstream.
function M.ahead_behind(cwd, callback)
  first_line(cwd, { "rev-list", "--count", "--left-right", "@{upstream}...HEAD", "--" }, function(line)
    local counts = line and vim.tbl_map(tonumber, vim.split(line, "\t"))
    callback(counts and { behind = counts[1], ahead = counts[2] } or nil)
  end)
end

---@param cwd string
---@param callback fun(seconds?: integer) Nil before the first commit.
function M.seconds_since_last_commit(cwd, callback)
  first_line(cwd, { "show", "--no-patch", "--format=%ct", "HEAD", "--" }, function(line)
    callback(line and os.time() - tonumber(line) or nil)
  end)
end

return M
