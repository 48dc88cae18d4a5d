-- lazy.nvim runs this in a coroutine after each install and update. It builds the daemon, unless one is installed.
local root = vim.fs.dirname(debug.getinfo(1, "S").source:sub(2))
-- The `tactful` on the PATH may be this copy: itself, by a link or, once it has been built, by a wrapper.
local is_this_copy = vim.uv.fs_realpath(vim.fn.exepath("tactful")) == vim.uv.fs_realpath(root .. "/bin/tactful.js")
if vim.fn.executable("tactful") == 1 and not is_this_copy and not vim.uv.fs_stat(root .. "/dist") then
  return
end
if vim.fn.executable("npm") == 0 then
  error("Tactful needs Node 20.19 or later, with npm, on the PATH.", 0)
end

---@param ... string
---@return vim.SystemCompleted
local function npm(...)
  local result
  local argv = { "npm", ... }
  local process = vim.system(argv, { cwd = root, text = true }, function(ended)
    result = ended
  end)
  local answer = coroutine.yield("Running npm " .. argv[2])
  while not result do
    -- This is how lazy.nvim passes on Ctrl-C.
    if answer == "abort" then
      process:kill("sigterm")
      error("aborted", 0)
    end
    answer = coroutine.yield()
  end
  return result
end

local built = npm("ci", "--include=dev", "--no-audit", "--no-fund")
if built.code ~= 0 then
  error("npm ci failed:\n" .. (built.stderr or ""), 0)
end
-- The build tools are most of the folder. If they cannot be removed, Tactful still works.
npm("prune", "--omit=dev", "--ignore-scripts", "--no-save", "--no-audit", "--no-fund")
