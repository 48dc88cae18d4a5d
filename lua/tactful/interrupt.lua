-- Opens the menu of a nudge at a pause, when it is least likely to take a key that was meant for something else.
local config = require("tactful.config")
local link = require("tactful.link")
local state = require("tactful.state")
local ui = require("tactful.ui")
local watch = require("tactful.watch")

local M = {}

local DEFAULT_STILLNESS = 3
local LOOK_EVERY = 200
--- After this long without a key the person is elsewhere, whatever the terminal says of focus.
local AWAY_AFTER = 5 * 60 * 1000
local GIT_MESSAGES = { gitcommit = true, gitrebase = true }

local is_waiting = false

---@return boolean
local function is_good_moment()
  return watch.focused
    and watch.now() - watch.last_key_at >= (config.options.interrupt_after or DEFAULT_STILLNESS) * 1000
    and ui.is_at_rest()
    and vim.fn.reg_recording() == ""
    and vim.fn.getcmdwintype() == ""
    and vim.api.nvim_win_get_config(0).relative == ""
    and not GIT_MESSAGES[vim.bo.filetype]
end

local function look()
  if not state.view.offered then
    is_waiting = false
    return
  end
  if watch.focused and watch.now() - watch.last_key_at > AWAY_AFTER then
    watch.set_focused(false)
  end
  if not is_good_moment() then
    vim.defer_fn(look, LOOK_EVERY)
    return
  end
  link.tell("claim", vim.empty_dict(), function(_, entry)
    -- The claim includes a recheck, during which the person may have begun to type.
    if entry and is_good_moment() then
      link.tell("shown", vim.empty_dict())
      ui.guarded("vim.ui.select", require("tactful.menu").interrupt, entry)
      watch.last_key_at = watch.now()
    elseif entry then
      link.tell("unclaim", vim.empty_dict())
    end
    vim.defer_fn(look, LOOK_EVERY)
  end)
end

--- Claims what the daemon offers this editor, one nudge at each pause.
function M.wait_for_pause()
  if not is_waiting then
    is_waiting = true
    look()
  end
end

return M
