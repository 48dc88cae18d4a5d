local config = require("tactful.config")

local M = {}

local RETRY_AFTER = 300

---@type string[]
local unsaid = {}
local unsaid_level

--- Text that fits on one line of a buffer, a menu or the command line.
---@param text string
---@return string
function M.line(text)
  return (text:gsub("%s*[%z\1-\31\127]+%s*", " "))
end

---@param root string
---@return string
function M.project_name(root)
  return M.line(vim.fn.fnamemodify(root, ":t"))
end

---@param text string
---@param width integer In screen cells.
---@return string
function M.clip(text, width)
  if vim.api.nvim_strwidth(text) <= width then
    return text
  end
  local length = math.max(0, width - 1)
  while length > 0 and vim.api.nvim_strwidth(vim.fn.strcharpart(text, 0, length, 1)) >= width do
    length = length - 1
  end
  return vim.fn.strcharpart(text, 0, length, 1) .. "…"
end

--- Such as "in 5m" or "2h ago".
---@param instant number Milliseconds since the epoch.
---@return string
function M.relative(instant)
  local seconds = instant / 1000 - os.time()
  local span = math.abs(seconds)
  local minutes = math.floor(span / 60 + 0.5)
  local words = ("%ds"):format(span)
  if span < 2 then
    return "just now"
  elseif minutes >= 48 * 60 then
    words = ("%dd"):format(minutes / (24 * 60) + 0.5)
  elseif minutes >= 60 then
    words = ("%dh%dm"):format(minutes / 60, minutes % 60):gsub("h0m$", "h")
  elseif span >= 60 then
    words = minutes .. "m"
  end
  return seconds > 0 and "in " .. words or words .. " ago"
end

---@return string
function M.title()
  return (config.options.notify or {}).title or "Tactful"
end

--- Answers something that the person did.
---@param text string
---@param level? integer
function M.say(text, level)
  vim.notify(text, level or (config.options.notify or {}).level or vim.log.levels.INFO, { title = M.title() })
end

--- Whether the editor is in Normal mode, with no command, mapping or macro under way.
---@return boolean
function M.is_at_rest()
  return vim.api.nvim_get_mode().mode == "n" and vim.fn.state("mo") == "" and vim.fn.reg_executing() == ""
end

--- Neovim's own `vim.notify` writes on the command line, where a second line asks for Enter and so takes a key.
local function echo_unsaid()
  if not M.is_at_rest() then
    vim.defer_fn(echo_unsaid, RETRY_AFTER)
    return
  end
  local more = #unsaid > 1 and (" (+%d more)"):format(#unsaid - 1) or ""
  local text = M.clip(M.title() .. ": " .. M.line(unsaid[#unsaid]), vim.v.echospace - #more) .. more
  unsaid = {}
  vim.cmd.redraw()
  -- As an error it could ask for Enter too.
  M.say(text, unsaid_level and math.min(unsaid_level, vim.log.levels.WARN))
end

--- Says something that nobody asked for, in a way that takes no key press.
---@param text string
---@param level? integer
function M.mention(text, level)
  local notify = vim.notify
  local is_replaced = type(notify) ~= "function" or not debug.getinfo(notify, "S").source:find("vim/_[%w/]*editor")
  if is_replaced then
    return M.say(text, level)
  end
  unsaid_level = level
  table.insert(unsaid, text)
  if #unsaid == 1 then
    vim.schedule(echo_unsaid)
  end
end

--- Runs a function of the user's. Its failure is mentioned, and stops nothing else.
---@param name string
---@param callback function
function M.guarded(name, callback, ...)
  local ok, fault = pcall(callback, ...)
  if not ok then
    M.mention(("%s failed: %s"):format(name, fault), vim.log.levels.ERROR)
  end
end

return M
