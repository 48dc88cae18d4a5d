local M = {}

--- `vim.system`, answering on the main loop. A program that cannot start ends with the code -1.
---@param argv string[]
---@param options vim.SystemOpts
---@param callback fun(result: vim.SystemCompleted)
function M.run(argv, options, callback)
  local finish = vim.schedule_wrap(callback)
  if not pcall(vim.system, argv, vim.tbl_extend("keep", options, { text = true }), finish) then
    local place = options.cwd and " in " .. options.cwd or ""
    finish({ code = -1, signal = 0, stdout = "", stderr = ("%s could not be run%s"):format(argv[1], place) })
  end
end

return M
