-- Git for the `condition` of a Lua rule. It takes no lock and never prompts. Callbacks run on the main loop.
local M = {}

-- The reasons are in src/git/quiet.ts.
local QUIET_CONFIG = {
  "core.fsmonitor=false",
  "diff.autoRefreshIndex=false",
  "gc.auto=0",
  "maintenance.auto=false",
  "color.ui=false",
  "log.showSignature=false",
  "credential.helper=",
  'credential.helper=!f() { test "$1" = get || return 0; unset GIT_CONFIG_PARAMETERS;'
    .. " git -c credential.interactive=false credential fill; }; f",
}
local QUIET_ENV = {
  GIT_OPTIONAL_LOCKS = "0",
  GIT_TERMINAL_PROMPT = "0",
  GIT_ASKPASS = "",
  SSH_ASKPASS_REQUIRE = "never",
  GCM_INTERACTIVE = "never",
}

---@param cwd string
---@param args string[]
---@param callback fun(ok: boolean, lines: string[], stderr: string)
function M.run(cwd, args, callback)
  local argv = { "git", "--no-pager" }
  for _, setting in ipairs(QUIET_CONFIG) do
    vim.list_extend(argv, { "-c", setting })
  end
  -- Detached, it has no terminal on which ssh could ask.
  local options = { cwd = cwd, env = QUIET_ENV, detach = true }
  require("tactful.process").run(vim.list_extend(argv, args), options, function(result)
    callback(result.code == 0, vim.split(result.stdout or "", "\n", { trimempty = true }), result.stderr or "")
  end)
end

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
