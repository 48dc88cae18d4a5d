-- Where the daemon is, and how to start it. The paths are those of src/system/paths.ts.
local M = {}

local LONGEST_SOCKET_PATH = 100
local LONGEST_START = 30 * 1000

---@param name string
---@return string?
local function variable(name)
  return vim.env[name] ~= "" and vim.env[name] or nil
end

---@return string
local function state_folder()
  local home, xdg = variable("TACTFUL_HOME"), variable("XDG_STATE_HOME")
  local base = xdg and vim.startswith(xdg, "/") and xdg or vim.uv.os_homedir() .. "/.local/state"
  local folder = home and vim.fn.fnamemodify(home, ":p") .. "/state" or base .. "/tactful"
  return vim.fs.normalize(folder, { expand_env = false })
end

local state = state_folder()

M.plugin_root = vim.fn.fnamemodify(debug.getinfo(1, "S").source:sub(2), ":p:h:h:h")
M.log = state .. "/daemon.log"
M.socket = state .. "/daemon.sock"
if #M.socket > LONGEST_SOCKET_PATH then
  M.socket = ("/tmp/tactful-%d-%s/daemon.sock"):format(vim.uv.getuid(), vim.fn.sha256(state):sub(1, 16))
end

--- The editor runs what the daemon tells it to, and whoever owns the socket's folder can replace the socket.
---@return string? fault
function M.foreign_folder()
  local folder = vim.fs.dirname(M.socket)
  local stat = vim.uv.fs_lstat(folder)
  return stat and stat.uid ~= vim.uv.getuid() and folder .. " belongs to another user" or nil
end

--- After `tactful daemon stop`, only a command of the person's starts it again.
---@return boolean
function M.is_stopped()
  return vim.uv.fs_stat(state .. "/stopped") ~= nil
end

--- An installed `tactful` comes first, since agents' hooks use that one. Otherwise the plugin's own copy.
---@return string[]?
function M.command()
  local chosen = require("tactful.config").options.cmd
  if chosen then
    return chosen
  elseif vim.fn.executable("tactful") == 1 then
    return { "tactful" }
  end
  if vim.fn.executable("node") == 1 and vim.uv.fs_stat(M.plugin_root .. "/dist/build") then
    return { "node", M.plugin_root .. "/bin/tactful.js" }
  end
end

---@param callback fun(fault?: string)
function M.start(callback)
  local command = M.command()
  if not command then
    return callback("`tactful` is not on the PATH")
  end
  local argv = vim.list_extend(vim.list_slice(command), { "daemon", "start" })
  require("tactful.process").run(argv, { timeout = LONGEST_START }, function(result)
    callback(result.code ~= 0 and vim.trim(result.stderr or ""):gsub("^error: ", "") or nil)
  end)
end

return M
