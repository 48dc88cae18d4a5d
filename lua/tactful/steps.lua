-- Runs the step of an action in the editor's own way.
local process = require("tactful.process")
local ui = require("tactful.ui")

local M = {}

---@class tactful.Step
---@field argv? string[]
---@field cwd? string
---@field shows? "diff"|"log"|"locations"
---@field url? string

local GIT_PLUGINS = { "DiffviewOpen", "Neogit", "Git" }
local FILETYPES = { diff = "diff", log = "git" }

--- Not after a choice that a stray key may have made: in these plugins, `cc` commits and `pp` pulls.
---@return boolean opened
function M.open_git_plugin()
  if require("tactful.stray").is_possible() then
    return false
  end
  for _, command in ipairs(GIT_PLUGINS) do
    if vim.fn.exists(":" .. command) == 2 and pcall(vim.api.nvim_command, command) then
      return true
    end
  end
  return false
end

--- A git plugin shows the uncommitted work of the repository that the person is in, and no other diff.
---@param step tactful.Step
---@return boolean
local function suits_git_plugin(step)
  local root = vim.fs.root(require("tactful.session").here(), ".git")
  local is_review = table.concat(step.argv, " "):find("tactful%.js step review$") ~= nil
  return is_review and root ~= nil and vim.uv.fs_realpath(root) == step.cwd
end

--- The old name of a terminal must not become the alternate file, since editing that would run its command again.
---@param title string
local function name_buffer(title)
  local name = ("tactful://%d/%s"):format(vim.api.nvim_get_current_buf(), ui.line(title))
  vim.cmd("silent keepalt file " .. vim.fn.fnameescape(name))
end

--- A step may take a while to begin or to answer, and its window must not take keys that are meant for another.
---@param open fun()
local function after_typing(open)
  ui.once(function()
    return not ui.is_typing() and vim.fn.getcmdwintype() == ""
  end, open)
end

---@param lines string[]
---@param filetype string
---@param title string
local function show_text(lines, filetype, title)
  local buffer = vim.api.nvim_create_buf(false, true)
  vim.api.nvim_buf_set_lines(buffer, 0, -1, false, lines)
  vim.api.nvim_open_win(buffer, true, { split = "below", win = -1 })
  name_buffer(title)
  vim.bo[buffer].bufhidden = "wipe"
  vim.bo[buffer].modifiable = false
  vim.bo[buffer].filetype = filetype
  vim.keymap.set("n", "q", "<Cmd>close<CR>", { buffer = buffer, nowait = true, desc = "Close" })
end

---@param lines string[] Each is `file:line:text`.
---@param cwd string
---@param title string
local function show_locations(lines, cwd, title)
  local items = vim.tbl_map(function(line)
    local file, number, text = line:match("^(.-):(%d+):(.*)$")
    if not file then
      return { text = line }
    end
    local path = vim.startswith(file, "/") and file or vim.fs.joinpath(cwd, file)
    return { filename = path, lnum = tonumber(number), text = vim.trim(text) }
  end, lines)
  vim.fn.setqflist({}, " ", { title = title, items = items })
  vim.cmd("botright copen")
end

---@param step tactful.Step
---@param title string
---@param finish fun(succeeded: boolean)
local function show_output(step, title, finish)
  process.run(step.argv, { cwd = step.cwd }, function(result)
    local lines = vim.split(result.stdout or "", "\n", { trimempty = true })
    finish(result.code == 0)
    if #lines == 0 then
      local complaint = vim.trim(result.stderr or "")
      ui.say(
        complaint ~= "" and complaint or "There is nothing to show.",
        result.code ~= 0 and vim.log.levels.ERROR or nil
      )
      return
    end
    after_typing(function()
      if step.shows == "locations" then
        show_locations(lines, step.cwd or vim.fn.getcwd(), title)
      else
        show_text(lines, FILETYPES[step.shows], title)
      end
    end)
  end)
end

---@param step tactful.Step
---@param title string
---@param finish fun(succeeded: boolean)
local function run_in_terminal(step, title, finish)
  -- It is listed, so that a command can be found again after its window is closed.
  local buffer = vim.api.nvim_create_buf(true, true)
  vim.api.nvim_open_win(buffer, true, { split = "below", win = -1 })
  local options = { cwd = step.cwd, env = require("tactful.message").environment() }
  function options.on_exit(_, code)
    finish(code == 0)
    -- A pull may have changed open files.
    vim.cmd("silent! checktime")
  end
  ---@diagnostic disable-next-line: deprecated
  local start = vim.fn.termopen
  if vim.fn.has("nvim-0.11") == 1 then
    start, options.term = vim.fn.jobstart, true
  end
  local ok, job = pcall(start, step.argv, options)
  if ok and job > 0 then
    name_buffer(title)
    vim.cmd.startinsert()
    return
  end
  vim.api.nvim_buf_delete(buffer, { force = true })
  finish(false)
  ui.say(("%s could not be run."):format(step.argv[1]), vim.log.levels.ERROR)
end

---@param step tactful.Step
---@param title string
---@param finish fun(succeeded: boolean)
local function begin(step, title, finish)
  if step.url then
    local _, fault = vim.ui.open(step.url)
    finish(not fault)
    if fault then
      ui.say(("%s could not be opened: %s"):format(step.url, fault), vim.log.levels.ERROR)
    end
  elseif suits_git_plugin(step) and M.open_git_plugin() then
    finish(true)
  elseif step.shows then
    show_output(step, title, finish)
  else
    run_in_terminal(step, title, finish)
  end
end

--- `finish` is called even if the step cannot open, since the daemon lets no other action of its entry run until then.
---@param step tactful.Step
---@param title string
---@param finish fun(succeeded: boolean)
function M.run(step, title, finish)
  after_typing(function()
    if not ui.guarded(title, begin, step, title, finish) then
      finish(false)
    end
  end)
end

return M
