-- Notices a daemon that was built from other Lua than this, as after an update that skipped the build.
local daemon = require("tactful.daemon")
local link = require("tactful.link")
local state = require("tactful.state")
local ui = require("tactful.ui")

local M = {}

--- As scripts/build.js computes it.
---@return string
local function digest_of_plugin()
  local folder, digests = daemon.plugin_root .. "/lua", {}
  for name in vim.fs.dir(folder, { depth = 10 }) do
    local file = vim.endswith(name, ".lua") and io.open(folder .. "/" .. name, "rb")
    if file then
      table.insert(digests, vim.fn.sha256((file:read("*a"):gsub("\r", ""))))
      file:close()
    end
  end
  table.sort(digests)
  return vim.fn.sha256(table.concat(digests))
end

--- Taken once, since the files may be replaced under a running editor.
local own = digest_of_plugin()
local has_noticed = false

---@return boolean
function M.matches_daemon()
  return state.view.plugin == own
end

--- Call it with each view. A daemon that does not match is first given the chance to make way for a newer one.
function M.check()
  if has_noticed or M.matches_daemon() then
    return
  end
  has_noticed = true
  daemon.start(function()
    ui.once(function()
      return link.status == "up"
    end, function()
      has_noticed = not M.matches_daemon()
      if has_noticed then
        ui.mention("The plugin and the daemon are of different versions. See :checkhealth tactful", vim.log.levels.WARN)
      end
    end)
  end)
end

return M
