local config = require("tactful.config")

local M = {}

local RETRY_AFTER = 300
local FLASH_FOR, TALLEST_FLASH = 5000, 6

---@type string[]
local unsaid = {}
local unsaid_level = vim.log.levels.INFO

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

--- Whether the editor is in Normal mode, with no command, mapping or macro under way.
---@return boolean
function M.is_at_rest()
  return vim.api.nvim_get_mode().mode == "n" and vim.fn.state("mo") == "" and vim.fn.reg_executing() == ""
end

--- Whether keys are going into a buffer, a terminal or the command line.
---@return boolean
function M.is_typing()
  return vim.api.nvim_get_mode().mode:find("^[iRtc]") ~= nil
end

---@param is_ready fun(): boolean
---@param callback fun()
function M.once(is_ready, callback)
  if is_ready() then
    return callback()
  end
  vim.defer_fn(function()
    M.once(is_ready, callback)
  end, RETRY_AFTER)
end

---@param text string
---@param level? integer
local function notify(text, level)
  vim.notify(text, level or (config.options.notify or {}).level or vim.log.levels.INFO, { title = M.title() })
end

--- Shows lines for a while in a window that takes no focus.
---@param lines string[]
local function flash(lines)
  local buffer = vim.api.nvim_create_buf(false, true)
  vim.api.nvim_buf_set_lines(buffer, 0, -1, false, lines)
  local window = vim.api.nvim_open_win(buffer, false, {
    relative = "editor",
    anchor = "SW",
    row = vim.o.lines - 1,
    col = 0,
    width = vim.o.columns,
    height = 1,
    style = "minimal",
    border = "none",
    focusable = false,
    noautocmd = true,
  })
  vim.wo[window].wrap = true
  vim.api.nvim_win_set_height(window, math.min(vim.api.nvim_win_text_height(window, {}).all, TALLEST_FLASH))
  vim.defer_fn(function()
    pcall(vim.api.nvim_buf_delete, buffer, { force = true })
  end, FLASH_FOR)
end

--- Puts each line whole into `:messages`, and leaves as much of the last in sight as fits.
---@param lines string[]
---@param is_warning boolean
local function echo(lines, is_warning)
  local more, last = vim.o.more, lines[#lines]
  vim.o.more = false
  for _, line in ipairs(lines) do
    -- Only a redraw within the same command calls off the prompt.
    vim.cmd(("echomsg %s | redraw"):format(vim.fn.string(line)))
  end
  vim.o.more = more
  local is_cut = vim.api.nvim_strwidth(last) > vim.v.echospace
  local rest = #lines > 1 and (" (+%d in :messages)"):format(#lines - 1) or is_cut and " (:messages)" or ""
  vim.api.nvim_echo(
    { { M.clip(last, vim.v.echospace - #rest) .. rest, is_warning and "WarningMsg" or nil } },
    false,
    {}
  )
end

--- Neovim's own `vim.notify` asks for Enter, and so takes a key, if a message outgrows the command line.
local function show_unsaid()
  local lines, level = unsaid, unsaid_level
  unsaid = {}
  if vim.o.cmdheight == 0 then
    flash(lines)
  else
    echo(lines, level >= vim.log.levels.WARN)
  end
end

--- Says something that nobody asked for, in a way that takes no key press.
---@param text string
---@param level? integer
function M.mention(text, level)
  local current = vim.notify
  local is_replaced = type(current) ~= "function" or not debug.getinfo(current, "S").source:find("vim/_[%w/]*editor")
  if is_replaced then
    return notify(text, level)
  end
  unsaid_level = level or vim.log.levels.INFO
  table.insert(unsaid, M.line(M.title() .. ": " .. text))
  if #unsaid == 1 then
    vim.schedule_wrap(M.once)(M.is_at_rest, show_unsaid)
  end
end

--- Answers something that the person did. If they are typing by now, it is only mentioned.
---@param text string
---@param level? integer
function M.say(text, level)
  (M.is_typing() and M.mention or notify)(text, level)
end

--- Runs a function of the user's. Its failure is mentioned, and stops nothing else.
---@param name string
---@param callback function
---@return boolean succeeded
function M.guarded(name, callback, ...)
  local ok, fault = pcall(callback, ...)
  if not ok then
    M.mention(("%s failed: %s"):format(name, fault), vim.log.levels.ERROR)
  end
  return ok
end

return M
