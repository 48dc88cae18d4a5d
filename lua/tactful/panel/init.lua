-- The floating window over the inbox, the todos and the rules.
local controls = require("tactful.controls")
local menu = require("tactful.menu")
local session = require("tactful.session")
local state = require("tactful.state")
local watch = require("tactful.watch")

local M = {}

local WIDEST = 90
local REDRAW_EVERY = 5000
local FOOTER = " <CR> open/check · s snooze · d dismiss · x toggle · w why · q close "
local HIGHLIGHTS = {
  TactfulHeading = { link = "Title" },
  TactfulLabel = { bold = true },
  TactfulDim = { link = "Comment" },
  TactfulOn = { link = "DiagnosticOk" },
  TactfulNormal = { link = "DiagnosticWarn" },
  TactfulUrgent = { link = "DiagnosticError" },
  TactfulFocus = { link = "DiagnosticInfo" },
}

local namespace = vim.api.nvim_create_namespace("tactful.panel")

---@type { window: integer, buffer: integer, folder: string, rows: tactful.Row[] }?
local panel

local function close()
  if panel then
    vim.api.nvim_win_close(panel.window, true)
  end
end

---@param run fun(rule: string, cwd: string)
---@return fun(row: tactful.Row, folder: string)
local function on_rule(run)
  return function(row, folder)
    if row.entry then
      run(row.entry.rule, row.entry.project or folder)
    elseif row.rule then
      run(row.rule.name, folder)
    end
  end
end

---@type table<string, { desc: string, run: fun(row: tactful.Row, folder: string) }>
local KEYS = {
  ["<CR>"] = {
    desc = "Open a nudge's menu, check a rule, or tick a todo",
    run = function(row, folder)
      if row.entry then
        menu.open(row.entry, close)
      elseif row.rule then
        controls.check(row.rule.name, folder, close)
      elseif row.todo then
        controls.change_todos(row.todo.status == "completed" and "reopen" or "done", { row.todo.id }, row.todo.project)
      end
    end,
  },
  d = {
    desc = "Dismiss",
    run = function(row)
      if row.entry then
        menu.dismiss(row.entry)
      end
    end,
  },
  s = {
    desc = "Snooze for 30 minutes",
    run = function(row, folder)
      if row.entry then
        menu.snooze(row.entry)
      elseif row.rule then
        controls.snooze(row.rule.name, nil, folder)
      end
    end,
  },
  x = {
    desc = "Turn the rule on or off",
    run = on_rule(function(rule, cwd)
      controls.switch(rule, nil, cwd)
    end),
  },
  w = { desc = "Say why", run = on_rule(require("tactful.reports").why) },
}

---@param lines integer
---@return vim.api.keyset.win_config
local function frame(lines)
  local room = vim.o.lines - vim.o.cmdheight - 1
  local width = math.max(1, math.min(WIDEST, vim.o.columns - 4))
  local height = math.max(1, math.min(lines, room - 2, math.max(20, math.floor(room * 0.7))))
  return {
    relative = "editor",
    width = width,
    height = height,
    col = math.floor((vim.o.columns - width - 2) / 2),
    row = math.max(0, math.floor((room - height - 2) / 2)),
    border = "rounded",
    title = (" %s "):format(require("tactful.ui").title()),
    title_pos = "center",
    footer = FOOTER,
    footer_pos = "center",
  }
end

--- The cursor stays on its item, wherever that moves, so that a key cannot hit a neighbour.
---@param before tactful.Row[]
---@param after tactful.Row[]
---@param line integer
---@return integer
local function follow(before, after, line)
  local key, first = (before[line] or {}).key, nil
  for index, row in ipairs(after) do
    first = first or row.key and index
    if key and row.key == key then
      local offset = 0
      while (before[line - offset - 1] or {}).key == key and (after[index + offset + 1] or {}).key == key do
        offset = offset + 1
      end
      return index + offset
    end
  end
  return #before <= 1 and first or math.min(line, #after)
end

function M.draw()
  if not panel then
    return
  end
  local rows = require("tactful.panel.rows").of(state.view, frame(1).width, require("tactful.link").fault)
  local line = follow(panel.rows, rows, vim.api.nvim_win_get_cursor(panel.window)[1])
  local lines, marks = {}, {}
  for index, row in ipairs(rows) do
    lines[index] = ""
    for _, part in ipairs(row.parts) do
      local from = #lines[index]
      lines[index] = lines[index] .. part[1]
      table.insert(marks, { index - 1, from, { end_col = #lines[index], hl_group = part[2] } })
    end
  end
  panel.rows = rows
  vim.bo[panel.buffer].modifiable = true
  vim.api.nvim_buf_clear_namespace(panel.buffer, namespace, 0, -1)
  vim.api.nvim_buf_set_lines(panel.buffer, 0, -1, false, lines)
  vim.bo[panel.buffer].modifiable = false
  for _, mark in ipairs(marks) do
    vim.api.nvim_buf_set_extmark(panel.buffer, namespace, unpack(mark))
  end
  vim.api.nvim_win_set_config(panel.window, frame(#rows))
  vim.api.nvim_win_set_cursor(panel.window, { line, 0 })
end

---@param opened { window: integer, buffer: integer, folder: string, rows: tactful.Row[] }
local function wire(opened)
  local function map(key, desc, run)
    vim.keymap.set("n", key, run, { buffer = opened.buffer, nowait = true, desc = desc })
  end
  for key, binding in pairs(KEYS) do
    map(key, binding.desc, function()
      binding.run(opened.rows[vim.api.nvim_win_get_cursor(opened.window)[1]], opened.folder)
    end)
  end
  map("q", "Close", close)
  map("<Esc>", "Close", close)

  local clock = assert(vim.uv.new_timer())
  clock:start(REDRAW_EVERY, REDRAW_EVERY, vim.schedule_wrap(M.draw))
  local function forget()
    if panel == opened then
      clock:close()
      panel, session.panel = nil, false
      watch.changed("panel")
    end
  end
  local group = vim.api.nvim_create_augroup("tactful.panel", {})
  vim.api.nvim_create_autocmd("VimResized", { group = group, callback = M.draw })
  -- A split of the panel would keep its buffer alive without the window that is drawn.
  vim.api.nvim_create_autocmd("WinClosed", {
    group = group,
    pattern = tostring(opened.window),
    callback = function()
      forget()
      vim.schedule(function()
        pcall(vim.api.nvim_buf_delete, opened.buffer, { force = true })
      end)
    end,
  })
  vim.api.nvim_create_autocmd("BufWipeout", { group = group, buffer = opened.buffer, callback = forget })
end

function M.open()
  require("tactful").ensure_setup()
  local folder = panel and panel.folder or session.here()
  -- It may be in another tab.
  close()
  for name, highlight in pairs(HIGHLIGHTS) do
    vim.api.nvim_set_hl(0, name, vim.tbl_extend("force", highlight, { default = true }))
  end
  local buffer = vim.api.nvim_create_buf(false, true)
  vim.bo[buffer].bufhidden = "wipe"
  local window = vim.api.nvim_open_win(buffer, true, vim.tbl_extend("force", frame(1), { style = "minimal" }))
  for option, value in pairs({ cursorline = true, wrap = false, winfixbuf = true }) do
    vim.api.nvim_set_option_value(option, value, { win = window, scope = "local" })
  end
  panel, session.panel = { window = window, buffer = buffer, folder = folder, rows = {} }, folder
  wire(panel)
  vim.bo[buffer].filetype = "tactful"
  M.draw()
  watch.changed("panel")
  -- As a command of the person's, it starts a daemon that was stopped.
  session.call("ping", {}, nil, { cwd = folder, failed = M.draw })
end

return M
