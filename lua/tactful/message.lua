-- Has git's editor be a buffer of this Neovim, rather than another editor inside its terminal.
local M = {}

local WAIT_SCRIPT = vim.fs.joinpath(vim.fs.dirname(debug.getinfo(1, "S").source:sub(2)), "wait-for-message.lua")

--- The variables for a step that runs git in one of this editor's terminals.
---@return table<string, string>?
function M.environment()
  if vim.v.servername == "" then
    return nil
  end
  -- Git gives this to sh, whatever 'shell' is.
  local words = vim.tbl_map(function(word)
    return "'" .. word:gsub("'", [['\'']]) .. "'"
  end, { vim.v.progpath, "--clean", "-l", WAIT_SCRIPT })
  return { GIT_EDITOR = table.concat(words, " ") }
end

--- Git goes on once the buffer is gone. It makes no commit of a message that was not saved.
---@param path string
---@return integer buffer
function M.open(path)
  vim.cmd.stopinsert()
  vim.cmd("keepalt split " .. vim.fn.fnameescape(path))
  vim.bo.bufhidden = "wipe"
  -- People abort a commit with :cq, which here would quit their editor and lose its unsaved edits.
  vim.api.nvim_create_autocmd("CmdlineLeave", {
    buffer = 0,
    callback = function()
      local isParsed, command = pcall(vim.api.nvim_parse_cmd, vim.fn.getcmdline(), {})
      if vim.fn.getcmdtype() == ":" and isParsed and command.cmd == "cquit" then
        vim.fn.setcmdline("silent %delete _ | silent noautocmd write | bwipeout")
      end
    end,
  })
  return vim.api.nvim_get_current_buf()
end

return M
