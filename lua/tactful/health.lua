local M = {}

local LONGEST_WAIT = 5000
local REPORTERS = { ok = "ok", warning = "warn", problem = "error" }

local function check_editor()
  local daemon = require("tactful.daemon")
  vim.health.start("Tactful: editor")
  if vim.fn.has("nvim-0.10") == 1 then
    vim.health.ok("Neovim " .. tostring(vim.version()))
  else
    vim.health.error("Tactful needs Neovim 0.10 or later.")
  end
  local command = daemon.command()
  if command and vim.fn.executable(command[1]) == 1 then
    vim.health.ok("The daemon starts with: " .. table.concat(command, " "))
  else
    vim.health.error("The `tactful` command was not found.", {
      "Install Node 20.19 or later, then run `npm ci` in the plugin's folder (with lazy.nvim, `:Lazy build tactful`).",
      "Or name the command in the option `cmd`.",
    })
  end
  if vim.env.TMUX and vim.fn.executable("tmux") == 1 then
    local setting = vim.system({ "tmux", "show", "-gv", "focus-events" }):wait(LONGEST_WAIT)
    if vim.trim(setting.stdout or "") == "off" then
      vim.health.warn("tmux does not report focus, so the editor that had the last key counts as focused.", {
        "Add `set -g focus-events on` to tmux.conf.",
      })
    end
  end
end

local function check_daemon()
  local daemon, link = require("tactful.daemon"), require("tactful.link")
  vim.health.start("Tactful: daemon")
  require("tactful").ensure_setup()
  require("tactful.session").report()
  -- `:checkhealth` takes its results only while this function runs.
  vim.wait(LONGEST_WAIT, function()
    return link.status == "up" or link.fault ~= nil
  end)
  if link.status ~= "up" then
    vim.health.error("Not connected: " .. (link.fault or "the daemon does not answer"), { "See " .. daemon.log })
    return
  end
  vim.health.ok("Connected on " .. daemon.socket)
  if not require("tactful.version").matches_daemon() then
    vim.health.error("The plugin and the daemon are of different versions.", {
      ("Run `npm ci` in %s (with lazy.nvim, `:Lazy build tactful`)."):format(daemon.plugin_root),
      "If `tactful` is installed elsewhere, bring it and the plugin to one version.",
      "If you have just updated, restart Neovim.",
    })
  end

  local diagnoses
  require("tactful.session").call("doctor", {}, function(result)
    diagnoses = result
  end)
  vim.wait(LONGEST_WAIT, function()
    return diagnoses ~= nil
  end)
  for _, diagnosis in ipairs(diagnoses or { { name = "doctor", status = "warning", text = "It did not answer." } }) do
    vim.health[REPORTERS[diagnosis.status]](("%s: %s"):format(diagnosis.name, diagnosis.text))
  end
end

function M.check()
  check_editor()
  check_daemon()
end

return M
