-- Notes what happens in the editor, for `session` to report. No callback here does more than add to a list.
local config = require("tactful.config")

local M = {}

local MOST_UNREPORTED = 1000
--- So that a run of keys in an editor that is not yet the front one makes one report.
local REPORT_KEYS_EVERY = 500
--- Typing in the editor that is in front already only tells the daemon that the person has not left.
local STILL_HERE_EVERY = 10000

local group = vim.api.nvim_create_augroup("tactful", {})

--- What has not been reported yet.
---@class tactful.News
---@field writes { path: string, source?: boolean }[]
---@field events { name: string, bufnr: integer, path?: string, filetype: string, match?: string }[]
---@field changed table<tactful.Aspect, true>

--- The profile is the folders, options and rules.
---@alias tactful.Aspect "profile"|"presence"|"panel"

---@type tactful.News
local news = { writes = {}, events = {}, changed = {} }
---@type table<string, integer>
local listening = {}
local is_due = false
local key_reported_at = 0

M.focused = false
M.last_key_at = 0

---@return number milliseconds
function M.now()
  return vim.uv.hrtime() / 1e6
end

---@param what? tactful.Aspect
function M.changed(what)
  if what then
    news.changed[what] = true
  end
  if not is_due then
    is_due = true
    vim.schedule(function()
      is_due = false
      require("tactful.session").report()
    end)
  end
end

---@return boolean
function M.has_news()
  return M.has_writes() or news.events[1] ~= nil or next(news.changed) ~= nil
end

---@return boolean
function M.has_writes()
  return news.writes[1] ~= nil
end

---@return tactful.News
function M.take()
  local taken = news
  news = { writes = {}, events = {}, changed = {} }
  return taken
end

---@param focused boolean
function M.set_focused(focused)
  M.focused = focused
  if focused then
    M.last_key_at = M.now()
  end
  M.changed("presence")
end

--- The file of an ordinary buffer.
---@param buffer integer
---@return string?
function M.path_of(buffer)
  local name = vim.api.nvim_buf_get_name(buffer)
  return vim.bo[buffer].buftype == "" and vim.startswith(name, "/") and name or nil
end

local function on_write(args)
  local filetypes = (config.options.tests or {}).filetypes
  if vim.startswith(args.match, "/") and #news.writes < MOST_UNREPORTED then
    local source = filetypes and vim.list_contains(filetypes, vim.bo[args.buf].filetype)
    table.insert(news.writes, { path = args.match, source = source })
    M.changed("profile")
  end
end

---@param name string
local function on_event(name, args)
  local last = news.events[#news.events] or {}
  -- Events such as CursorMoved come in runs, and one stands for those that the daemon has not yet heard of.
  local is_repeat = last.name == name and last.bufnr == args.buf and last.match == args.match
  if (is_repeat and not name:find("Write")) or #news.events >= MOST_UNREPORTED then
    return
  end
  local is_valid = vim.api.nvim_buf_is_valid(args.buf)
  table.insert(news.events, {
    name = name,
    bufnr = args.buf,
    match = args.match,
    path = is_valid and M.path_of(args.buf) or nil,
    filetype = is_valid and vim.bo[args.buf].filetype or "",
  })
  M.changed()
end

--- Listens for these autocmds and no others: once for each, however many rules want it.
---@param names string[]
function M.listen(names)
  local before = listening
  listening = {}
  for _, name in ipairs(names) do
    -- A handler for one of the `…Cmd` events would replace the editor's own reading or writing.
    if not listening[name] and vim.fn.exists("##" .. name) == 1 and not name:lower():find("cmd$") then
      listening[name] = before[name]
        or vim.api.nvim_create_autocmd(name, {
          group = group,
          callback = function(args)
            on_event(name, args)
          end,
        })
      before[name] = nil
    end
  end
  for _, id in pairs(before) do
    vim.api.nvim_del_autocmd(id)
  end
end

local function on_key(_, typed)
  M.last_key_at = M.now()
  local is_known = M.focused and require("tactful.state").view.front
  local every = is_known and STILL_HERE_EVERY or REPORT_KEYS_EVERY
  if typed ~= "" and (not M.focused or M.last_key_at - key_reported_at > every) then
    key_reported_at = M.last_key_at
    M.set_focused(true)
  end
end

function M.start()
  local function on(events, callback)
    vim.api.nvim_create_autocmd(events, { group = group, callback = callback })
  end
  on("BufWritePost", on_write)
  on({ "BufAdd", "BufDelete", "BufFilePost", "DirChanged" }, function()
    M.changed("profile")
  end)
  on({ "FocusGained", "VimResume", "UIEnter" }, function()
    M.set_focused(true)
  end)
  on({ "FocusLost", "UILeave" }, function()
    M.set_focused(false)
  end)
  on("VimSuspend", function()
    M.set_focused(false)
    require("tactful.session").flush()
  end)
  on("VimLeavePre", function()
    require("tactful.session").flush()
  end)
  vim.on_key(on_key, vim.api.nvim_create_namespace("tactful"))
  M.set_focused(#vim.api.nvim_list_uis() > 0)
end

return M
