-- A menu that nobody asked for may open just as the person types on, so any choice in it may be a stray key's.
local ui = require("tactful.ui")

local M = {}

--- Long enough for the daemon to answer, which it does after a recheck.
local ECHOES_FOR = 60 * 1000

local chosen_at = -math.huge

--- Every fixed key and word, `yes` too, is also a run of editing keys. A number that was just drawn is not.
---@param label string
---@param run fun()
function M.confirm(label, run)
  local code = tostring(1000 + math.floor(vim.uv.hrtime() / 1000) % 9000)
  local prompt = ("%s? Type %s to confirm: "):format(ui.clip(ui.line(label), 40), code)
  ui.guarded("vim.ui.input", vim.ui.input, { prompt = prompt }, function(typed)
    if vim.trim(typed or "") == code then
      return run()
    end
    ui.mention("Nothing was done. It is still in :Tactful panel")
  end)
end

--- Notes whether the latest choice in any menu may have been a stray key's.
---@param is_doubtful boolean
function M.note(is_doubtful)
  chosen_at = is_doubtful and vim.uv.now() or -math.huge
end

--- Whether what opens now may get the keys that follow a stray one.
---@return boolean
function M.is_possible()
  return vim.uv.now() - chosen_at < ECHOES_FOR
end

return M
